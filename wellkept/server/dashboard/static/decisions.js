// The decisions that agents got.

import { change, seen } from "./changes.js";
import { button, writeButton } from "./controls.js";
import { openMemory } from "./detail.js";
import { h } from "./dom.js";
import { paged, row } from "./lists.js";
import { badge, empty, heading, moment, projectBadge } from "./parts.js";
import { api } from "./server.js";
import { state } from "./state.js";

export async function decisionsPage() {
  const nothing = () =>
    state.overview.logs_decisions
      ? empty("No decisions yet", "They appear here when an agent calls resolve_memory.")
      : empty("The log is turned off", "WELLKEPT_DECISION_LOG is 0.");
  return [
    heading("Decisions", "What agents asked lately, in every project, and what they were told at the time."),
    await paged((offset) => api("decisions", { offset }), decisionRow, nothing),
  ];
}

/** @param {Decision} decision */
function decisionRow({ query, action, reason, at, wrong, memory, told }) {
  const edited = told?.id !== memory?.id;
  // Only a replay can be wrong in itself, and a corrected answer should not pay for its earlier text.
  const canBeWrong = action === "replay" && !edited && !wrong;
  const reportWrong = (/** @type {Card} */ answer) =>
    change(
      api("report_wrong", { memory_id: answer.id, query, seen: seen(answer) }),
      "That answer will not replay for this question again.",
    );
  return row(
    h(
      "div",
      "row brief",
      h("span", "text cue", query),
      told && h("blockquote", "text", `${told.query} → ${told.response}`),
      h(
        "div",
        "meta",
        badge(action),
        wrong && action === "replay" && badge("Reported wrong", "failure"),
        edited && badge("Edited since", "likely"),
        told && projectBadge(told),
        h("span", "", moment(at)),
        h("span", "", reason),
      ),
    ),
    memory && canBeWrong && writeButton("This was wrong", () => reportWrong(memory), "small"),
    memory && button("Details", () => openMemory(memory.id), "small"),
  );
}
