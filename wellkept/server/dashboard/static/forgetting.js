// The question before forgetting, which shows all that would go.

import { change } from "./changes.js";
import { button, dialog, openDialog } from "./controls.js";
import { h } from "./dom.js";
import { KINDS, badge, counted, day, words } from "./parts.js";
import { api } from "./server.js";

/** @type {Record<string, string>} */
const LOGS = { calls: "tool call", messages: "short-term message", decisions: "decision", subjects: "spelling" };

/** @param {{memory_ids?: string[], about?: string}} what */
export async function askToForget(what) {
  const preview = await api("what_would_go", what);
  const logs = Object.entries(preview.log_entries).map(([log, count]) => counted(count, LOGS[log] ?? "log line"));
  const unlisted = preview.count - preview.memories.length;
  const chosen = new Set(what.memory_ids);
  const earlier = preview.memories.filter((memory) => isEarlier(memory, chosen)).length;
  const cancel = button("Cancel", () => dialog("question").close());
  async function forget() {
    // Closed after a failure too, so that another try starts from a fresh list.
    const { count, remains } = await api("forget", what).finally(() => dialog("question").close());
    const warnings = remains.filter((line) => !preview.remains.includes(line));
    await change(Promise.resolve({ warnings }), `Forgot ${counted(count, "memory", "memories")}.`);
  }
  openDialog(
    "question",
    `Forget ${counted(preview.count, "memory", "memories")}?`,
    h(
      "div",
      "stack",
      h(
        "p",
        "",
        what.about && `These name “${what.about}”, in any project. `,
        earlier && `That includes ${counted(earlier, "earlier version")}. `,
        "This cannot be undone.",
      ),
      preview.count && scrolling("Memories that go", preview.memories.map((memory) => row(memory, chosen))),
      unlisted && h("p", "", `${unlisted.toLocaleString()} more are not listed here.`),
      preview.decisions.length && [
        h("p", "", `From the log of decisions, ${counted(preview.decisions.length, "question")} will go too:`),
        scrolling("Decisions that go", preview.decisions.map((question) => h("li", "row text", question))),
      ],
      logs.length && h("p", "", `From the logs, these will go too: ${logs.join(", ")}.`),
      preview.memories.some(isFact) && h("p", "", "If one was drawn from a message, its words are cut from that conversation too."),
      preview.remains.map((line) => h("p", "muted", line)),
      h("div", "actions end", cancel, button("Forget for good", forget, "danger solid")),
    ),
  );
  cancel.focus();
}

/** @param {Card} memory @param {Set<string>} chosen */
const isEarlier = (memory, chosen) => memory.state === "superseded" && !chosen.has(memory.id);

/** @param {Card} memory */
const isFact = (memory) => ["project", "personal"].includes(memory.kind);

/** @param {string} label @param {Child[]} rows */
const scrolling = (label, rows) => h("ul", { class: "list scrolling", tabindex: 0, "aria-label": label }, rows);

/** @param {Card} memory @param {Set<string>} chosen */
function row(memory, chosen) {
  const labels = [badge(KINDS[memory.kind], memory.kind), isEarlier(memory, chosen) && badge("Earlier version", "likely")];
  return h("li", "row brief", words(memory), h("span", "meta", labels, memory.project && badge(memory.project, "outline"), day(memory.at)));
}
