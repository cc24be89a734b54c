// The question before forgetting, which shows all that would go or be cut. Each can be spared.

import { change } from "./changes.js";
import { button, dialog, openDialog } from "./controls.js";
import { h } from "./dom.js";
import { KINDS, badge, counted } from "./parts.js";
import { api } from "./server.js";

/** @type {Record<string, string>} */
const NAMES = {
  ...KINDS,
  conversation: "Conversation",
  "log of calls": "Tool call",
  "log of messages": "Short-term message",
  "log of decisions": "Decision",
  "log of subjects": "Spelling",
};

/** @type {Record<string, string>} */
const REASONS = {
  reply: "Reply to one that goes",
  drawn: "Drawn from a message that goes",
  "earlier version": "Earlier version",
  quotes: "Quotes one that goes",
  summary: "Summary",
  "rests on one": "Rests on one that goes",
};

/** @param {{memory_ids?: string[], about?: string}} what */
export async function askToForget(what) {
  const preview = await api("what_would_go", what);
  /** @type {Set<string>} */
  const spared = new Set();
  const cancel = button("Cancel", () => dialog("question").close());
  async function forget() {
    const confirmed = { ...what, code: preview.code, spare: [...spared] };
    // Closed after a failure too, so that another try starts from a fresh list.
    const { count, remains } = await api("forget", confirmed).finally(() => dialog("question").close());
    const warnings = remains.filter((line) => !preview.remains.includes(line));
    await change(Promise.resolve({ warnings }), `Forgot ${counted(count, "memory", "memories")}.`);
  }
  const rows = preview.changes.map((one) => row(one, spared));
  openDialog(
    "question",
    `Forget ${counted(preview.count, "memory", "memories")}?`,
    h(
      "div",
      "stack",
      h("p", "", what.about && `These name “${what.about}”, in any project. `, "This cannot be undone. Untick what is to stay."),
      rows.length && h("ul", { class: "list scrolling", tabindex: 0, "aria-label": "What goes" }, rows),
      preview.remains.map((line) => h("p", "muted", line)),
      h("div", "actions end", cancel, button("Forget for good", forget, "danger solid")),
    ),
  );
  cancel.focus();
}

/** @param {Change} one @param {Set<string>} spared */
function row(one, spared) {
  const onchange = () => spared.delete(one.id) || spared.add(one.id);
  const tick = h("input", { type: "checkbox", checked: true, "aria-label": `Forget: ${one.text}`, onchange });
  const labels = [
    badge(NAMES[one.kind] ?? "Log line", one.kind in KINDS ? one.kind : "outline"),
    REASONS[one.because] && badge(REASONS[one.because], "likely"),
    one.project && badge(one.project, "outline"),
    one.action === "cut" && h("span", "", "Stays, without:"),
    one.words.map((word) => h("mark", "", word)),
  ];
  return h("li", "", h("label", "select", tick), h("div", "row brief", h("span", "text", one.text), h("span", "meta", labels)));
}
