// Possible conflicts and duplicates, and what was lately retired.

import { change, setState, update } from "./changes.js";
import { writeButton } from "./controls.js";
import { h } from "./dom.js";
import { badge, day, empty, heading, projectBadge, section, words } from "./parts.js";
import { address } from "./route.js";
import { api, inProject } from "./server.js";

export async function reviewPage() {
  const { conflicts, duplicates, retired } = await api("review", inProject());
  const cards = [...conflicts.map(conflictCard), ...duplicates.map(duplicateCard)];
  const all = h("a", { href: address("memories", { state: "superseded" }) }, "See all that was superseded.");
  return [
    heading("Review", "Pairs among the latest memories that may not both be wanted. What you set aside stays as history."),
    cards.length ? h("div", "stack", cards) : empty("Nothing to review", "No conflicts or duplicates were found."),
    retired.length &&
      section("Lately retired", ["Agents are no longer told the older of each pair. ", all], h("div", "stack", retired.map(retiredCard))),
  ];
}

/** @param {Pair & {likely_change: boolean}} pair */
function conflictCard(pair) {
  /** @param {Side} kept @param {Side} other */
  const keep = (kept, other) => () => change(update(kept.id, { replaces: other.id }), "Settled.");
  return pairCard(pair, pair.likely_change ? badge("Likely change", "likely") : badge("Possible conflict", "answer"), [
    writeButton("Keep the newer", keep(pair.newer, pair.older)),
    writeButton("Keep the older", keep(pair.older, pair.newer)),
    writeButton("Both are true", () => keepBoth(pair)),
  ]);
}

/** @param {Pair} pair */
function duplicateCard(pair) {
  const merge = () => api("merge", { memory_ids: [pair.newer.id, pair.older.id] });
  return pairCard(pair, badge("Duplicate", "tag"), [
    writeButton("Merge", () => change(merge(), "Merged.", () => setState(pair.older.id, "active"))),
    writeButton("Keep both", () => keepBoth(pair)),
  ]);
}

/** @param {Pair} pair */
const retiredCard = (pair) =>
  pairCard(pair, badge("Retired", "tag"), [
    writeButton("Undo: the older still holds", () => change(setState(pair.older.id, "active"), "Restored.")),
  ]);

/** @param {Pair} pair */
const keepBoth = ({ older, newer }) => change(update(newer.id, { coexists_with: older.id }), "Settled.");

/** @param {Pair} pair @param {Child} label @param {Child[]} choices */
function pairCard({ older, newer }, label, choices) {
  /** @param {string} name @param {Side} memory */
  const side = (name, memory) => h("div", "", h("p", "muted", `${name} · ${day(memory.at)}`), words(memory));
  return h(
    "article",
    "card stack",
    h("div", "actions", label, projectBadge(newer)),
    h("div", "pair", side("Older", older), side("Newer", newer)),
    h("div", "actions", choices),
  );
}
