// Statements that may be worth keeping.

import { change, setState } from "./changes.js";
import { writeButton } from "./controls.js";
import { h } from "./dom.js";
import { opener, paged, row } from "./lists.js";
import { KINDS, badge, byline, empty, heading, projectBadge, words } from "./parts.js";
import { api, inProject } from "./server.js";

export async function suggestionsPage() {
  const nothing = () => empty("No suggestions", "They appear when something that you said may be worth keeping, but that is not certain.");
  return [
    heading("Suggestions", "You said these, and they may hold beyond their conversation. None is recalled as a fact until you accept it."),
    await paged((offset) => api("suggestions", { ...inProject(), offset }), suggestionRow, nothing),
  ];
}

/** @param {Sourced} memory */
function suggestionRow(memory) {
  const context = memory.said_in.filter((text) => text.length > memory.response.length + 10);
  const dismissed = "Dismissed. It is archived, and will not be suggested again.";
  return row(
    opener(
      memory.id,
      h("span", "cue", words(memory)),
      context.map((text) => h("span", "text muted", `From the message: ${text}`)),
      h("span", "meta", badge(KINDS[memory.kind], memory.kind), projectBadge(memory), byline(memory)),
    ),
    writeButton("Accept", () => change(setState(memory.id, "active"), "Accepted."), "small primary"),
    writeButton("Dismiss", () => change(setState(memory.id, "archived"), dismissed), "small"),
  );
}
