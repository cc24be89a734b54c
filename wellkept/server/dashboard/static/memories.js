// Browsing, searching and exporting.

const filters = { query: "", kind: "", state: "active", tag: "" };

function memoryRow(memory, ...extras) {
  const meta = extras.length ? extras : [badge(KINDS[memory.kind], memory.kind)];
  return h(
    "li",
    h(
      extras.length ? "button.row" : "button.row.brief",
      { type: "button", "data-id": memory.id, onclick: handling(() => openMemory(memory.id)) },
      words(memory),
      h(
        "span.meta",
        meta,
        memory.state !== "active" && badge(memory.state),
        about(memory),
        memory.tags.map((tag) => badge(`#${tag}`, "tag")),
      ),
    ),
  );
}

async function download(format, extension) {
  const file = await (await post("export", { format })).blob();
  const link = h("a", { href: URL.createObjectURL(file), download: `wellkept-${app.workspace}.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function firstSteps() {
  return empty(
    "Nothing is remembered here yet",
    ["Connect a client with ", h("code", "wellkept install cursor"), " (or vscode, claude-desktop, claude-code)."],
    "Then tell your agent: “Remember that I prefer tabs.” It will appear on this page.",
    ["To look round first, run ", h("code", "wellkept demo --ui"), "."],
  );
}

app.pages.Memories = async () => {
  const { counts } = app.overview;
  const held = Object.entries(KINDS).filter(([kind]) => counts[kind]);
  const results = h("div", { "aria-live": "polite" });
  let latest = 0;
  async function search() {
    const turn = ++latest;
    const nothing = held.length || filters.state !== "active" ? empty("No memory matches", "Try fewer filters.") : firstSteps();
    const found = await paged("memories", filters, h("ul.list"), (memory) => memoryRow(memory), nothing);
    if (turn === latest) results.replaceChildren(found);
  }
  function control(name, element) {
    element.value = filters[name];
    element.addEventListener("input", () => {
      filters[name] = element.value;
      clearTimeout(control.timer);
      control.timer = setTimeout(() => search().catch((error) => toast(error.message)), 150);
    });
    return element;
  }
  const choice = (options) => h("select", Object.entries(options).map(([value, label]) => h("option", { value }, label)));
  const states = { active: "Active", archived: "Archived", superseded: "Superseded", expired: "Expired", "": "Any" };
  const plural = (count, noun) => `${count.toLocaleString()} ${noun.toLowerCase()}${count === 1 ? "" : "s"}`;
  await search();
  return [
    heading(
      "Memories",
      held.map(([kind, noun]) => plural(counts[kind], noun)).join(" · ") || "What your agents have stored",
      button("Export", () => download("jsonl", "jsonl")),
      button("Export for reading", () => download("markdown", "md")),
    ),
    h(
      "div.filters",
      { role: "search" },
      field("Search", control("query", h("input", { type: "search", placeholder: "By meaning or by keyword. Press /" }))),
      field("Kind", control("kind", choice({ "": "Any", ...KINDS }))),
      field("State", control("state", choice(states))),
      field("Tag", control("tag", h("input"))),
    ),
    results,
  ];
};
