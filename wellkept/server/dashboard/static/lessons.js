// Lessons, with how often they have helped.

import { h } from "./dom.js";
import { memoryButton, paged, row } from "./lists.js";
import { badge, bar, empty, heading } from "./parts.js";
import { api, inProject } from "./server.js";

export async function lessonsPage() {
  const wanted = { ...inProject(), kind: "task", state: "active" };
  const nothing = () => empty("No lessons yet", "They appear here when an agent calls record_task_trajectory.");
  return [
    heading("Lessons", "What earlier runs taught, and how often it has helped."),
    await paged((offset) => api("memories", { ...wanted, offset }), lessonRow, nothing, "list whole"),
  ];
}

/** @param {Card} memory */
function lessonRow(memory) {
  if (!memory.lesson) return row(memoryButton(memory));
  const { outcome, support, frequency, utility } = memory.lesson;
  return row(
    memoryButton(memory, [
      badge(outcome === "failure" ? "warning" : outcome, outcome),
      frequency && bar(utility / frequency),
      h("span", "", frequency ? `helped ${utility} of ${frequency}` : "not rated yet"),
      support > 1 && h("span", "", `seen ${support} times`),
    ]),
  );
}
