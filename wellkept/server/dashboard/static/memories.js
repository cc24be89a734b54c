// Browsing, searching and exporting.

import { openNewMemory } from "./adding.js";
import { change, setState } from "./changes.js";
import { button, choice, field, filter, searchBox, writeButton } from "./controls.js";
import { h } from "./dom.js";
import { memoryButton, paged, results, row } from "./lists.js";
import { KINDS, counted, countsInWords, empty, heading } from "./parts.js";
import { address, here } from "./route.js";
import { Selection } from "./selection.js";
import { api, inProject, post } from "./server.js";
import { state } from "./state.js";

const STATES = { active: "Active", archived: "Archived", superseded: "Superseded", suggested: "Suggested", expired: "Expired", any: "Any" };

export async function memoriesPage() {
  const exports = [button("", () => download("jsonl", "jsonl")), button("Export for reading", () => download("markdown", "md"))];
  const { element, search } = results(() => {
    exports[0].textContent = isNarrowed() ? "Export these" : "Export all";
    return listed();
  });
  const counts = h("span", "", (state.overview.project?.name ?? "") === (here().project ?? "") ? summary(state.overview) : "Counting…");
  state.freshOverview.then((overview) => (counts.textContent = summary(overview)));
  await search();
  return [
    heading("Memories", counts, exports, writeButton("New memory", openNewMemory, "primary")),
    h(
      "div",
      { class: "filters", role: "search" },
      field("Search", filter("query", searchBox("Words, a tag or a meaning. Press /"), search)),
      field("Kind", filter("kind", choice({ "": "All but the history", ...KINDS }), search)),
      field("State", filter("state", choice(STATES), search, "active")),
      field("Tag", filter("tag", h("input"), search)),
    ),
    element,
  ];
}

function filters() {
  const { query, kind, tag, state: chosen = "active" } = here();
  return { ...inProject(), query, kind, tag: tag?.replace(/^#/, ""), state: chosen === "any" ? null : chosen };
}

const isFiltered = () => ["query", "kind", "state", "tag"].some((name) => here()[name]);
const isNarrowed = () => isFiltered() || Boolean(here().project);

/** @param {Overview} overview */
const summary = ({ project, counts }) => countsInWords(project?.counts ?? counts) || "What your agents have stored";

async function listed() {
  const wanted = filters();
  const selection = state.overview.read_only ? null : new Selection();
  /** @param {Card} memory */
  function draw(memory) {
    const wasRetired = memory.state === "superseded" && memory.because !== "edited";
    const undo = wasRetired && writeButton("Undo", () => change(setState(memory, "active"), "Restored."), "small");
    return row([selection?.box(memory), memoryButton(memory)], undo);
  }
  const count = h("p", "muted");
  /** @param {number} offset */
  async function load(offset) {
    const reply = await api("memories", { ...wanted, offset });
    if (typeof reply.matching === "number") count.textContent = matchesInWords(reply.matching);
    return reply;
  }
  const found = await paged(load, draw, nothing);
  return [found.querySelector("li") && [count, selection?.toolbar], found];
}

/** @param {number} count */
const matchesInWords = (count) =>
  count ? `${counted(count, "memory has", "memories have")} these words.` : "No memory has these words. These are only close in meaning.";

/** @param {Listing<Card>} reply */
function nothing(reply) {
  if (reply.store_is_empty && !isFiltered()) {
    return empty(
      "Nothing is remembered here yet",
      ["Connect a client with ", h("code", "", "wellkept install cursor"), " (or vscode, claude-desktop, claude-code)."],
      "Then tell your agent: “Remember that I prefer tabs.” It will appear on this page.",
      ["To look round first, run ", h("code", "", "wellkept demo --ui"), "."],
    );
  }
  const { query = "", kind } = here();
  const ways = [
    isFiltered() && h("a", { href: address("memories") }, "Clear the filters"),
    !kind && h("a", { href: address("memories", { query, kind: "message" }) }, "Look in messages"),
    !here().state && h("a", { href: address("memories", { ...here(), state: "any" }) }, "Look in every state"),
  ];
  return empty("No memory matches", h("span", "actions centred", ways));
}

/** @param {string} format @param {string} extension */
async function download(format, extension) {
  const file = await (await post("export", { format, ...filters(), only_listed: isNarrowed() })).blob();
  const link = h("a", { href: URL.createObjectURL(file), download: `wellkept-${state.overview.workspace}.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
