// Statements that may be worth keeping.

import { archive, change, setState } from "./changes.js";
import { writeButton } from "./controls.js";
import { h } from "./dom.js";
import { opener, paged, row } from "./lists.js";
import { KINDS, badge, byline, projectBadge, section, words } from "./parts.js";
import { api, inProject } from "./server.js";

/** Nothing if there are none. */
export async function suggestions() {
  const list = await paged((offset) => api("suggestions", { ...inProject(), offset }), suggestionRow, () => null);
  const hint = "You said these, and they may hold beyond their conversation. None is recalled until you accept it.";
  return list.querySelector("li") && section("Suggestions", hint, list);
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
    writeButton("Accept", () => change(setState(memory, "active"), "Accepted."), "small primary"),
    writeButton("Dismiss", () => archive(memory, dismissed), "small"),
  );
}
