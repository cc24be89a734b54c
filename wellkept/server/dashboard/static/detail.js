// One memory: its text to edit, what can be done with it, and its timeline.

const KINDS = { personal: "Fact", answer: "Answer", task: "Lesson", tool: "Tool", message: "Message" };
const ENDINGS = { inferred: "Outdated", replaced: "Replaced", edited: "Edited", merged: "Merged" };

async function openMemory(id) {
  const memory = await api("detail", { memory_id: id });
  const dialog = $("dialog");
  document.body.append($("#toast"));
  dialog.replaceChildren(
    h(
      "div.heading",
      h("div", h("h1", { id: "dialog-title" }, KINDS[memory.kind]), h("div.meta", about(memory), badge(memory.state))),
      button("Close", () => dialog.close()),
    ),
    editor(memory),
    h("h2", "Timeline"),
    h("ol.timeline", memory.timeline.map(version)),
  );
  dialog.showModal();
}

function about(memory) {
  const lines = [day(memory.at), memory.speaker && `said by ${memory.speaker}`, memory.author && `written by ${memory.author}`];
  return h("span", lines.filter(Boolean).join(" · "));
}

function editor(memory) {
  const fixed = app.overview.read_only || memory.kind === "tool";
  const inputs = {
    query: ["answer", "task"].includes(memory.kind) && h("textarea", { required: true, readonly: fixed }, memory.query),
    response: h("textarea", { required: true, readonly: fixed }, memory.response),
    tags: h("input", { value: memory.tags.join(", "), readonly: app.overview.read_only }),
  };
  async function act(tool, body, done) {
    const reply = await api(tool, { memory_id: memory.id, ...body });
    $("dialog").close();
    await show();
    toast([done, ...(reply.warnings ?? [])].join(" "));
  }
  function save() {
    const changes = {};
    for (const [name, input] of Object.entries(inputs)) {
      if (input && input.value !== input.defaultValue.replace(/\r\n?/g, "\n")) {
        changes[name] = name === "tags" ? input.value.split(",") : input.value;
      }
    }
    return act("update_memory", changes, "Saved.");
  }
  const forget = () =>
    confirm("Erase this memory and its earlier versions for good?") && act("forget_memory", {}, "Forgotten.");
  return h(
    "form.stack",
    { onsubmit: handling(save) },
    inputs.query && field(memory.kind === "task" ? "When to use" : "Question", inputs.query),
    field("Text", inputs.response),
    field("Tags", inputs.tags),
    h(
      "div.actions",
      !app.overview.read_only && h("button.primary", "Save"),
      memory.state === "active"
        ? writeButton("Archive", () => act("update_memory", { state: "archived" }, "Archived."))
        : writeButton("Restore", () => act("update_memory", { state: "active" }, "Restored.")),
      writeButton("Forget", forget, ".danger"),
    ),
  );
}

function version(memory) {
  const ending = memory.because && memory.valid_until && `${ENDINGS[memory.because]} on ${day(memory.valid_until)}`;
  return h(
    `li.${memory.state}`,
    words(memory),
    h("div.meta", about(memory), badge(ending || memory.state, memory.state)),
    memory.said_in.map((text) => h("blockquote.text", `From the message: ${text}`)),
  );
}
