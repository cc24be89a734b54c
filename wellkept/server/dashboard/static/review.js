// What waits for a person: possible conflicts, duplicates and suggestions, and what was lately retired.

import { change, seen, setState, update } from "./changes.js";
import { writeButton } from "./controls.js";
import { h } from "./dom.js";
import { badge, day, empty, heading, projectBadge, section, words } from "./parts.js";
import { address } from "./route.js";
import { api, inProject } from "./server.js";
import { suggestions } from "./suggestions.js";

export async function reviewPage() {
  const [{ conflicts, duplicates, retired }, suggested] = await Promise.all([api("review", inProject()), suggestions()]);
  const cards = [...conflicts.map(conflictCard), ...duplicates.map(duplicateCard)];
  const all = h("a", { href: address("memories", { state: "superseded" }) }, "See all that was superseded.");
  return [
    heading("Review", "What may not be wanted as it is. What you set aside stays as history."),
    cards.length ? h("div", "stack", cards) : !suggested && empty("Nothing to review", "There are no conflicts, duplicates or suggestions."),
    suggested,
    retired.length &&
      section("Lately retired", ["Agents are no longer told the first of each pair. ", all], h("div", "stack", retired.map(retiredCard))),
  ];
}

/** @param {Pair & {likely_change: boolean}} pair */
function conflictCard(pair) {
  /** @param {Card} kept @param {Card} other */
  const keep = (kept, other) => () => change(update(kept, { replaces: other.id }, other), "Settled.");
  return pairCard(pair, pair.likely_change ? badge("Likely change", "likely") : badge("Possible conflict", "answer"), [
    writeButton("Keep the newer", keep(pair.newer, pair.older)),
    writeButton("Keep the older", keep(pair.older, pair.newer)),
    writeButton("Both are true", () => keepBoth(pair)),
  ]);
}

/** @param {Pair} pair */
function duplicateCard(pair) {
  const merge = () => api("merge", { memory_ids: [pair.newer.id, pair.older.id], seen: seen(pair.newer, pair.older) });
  return pairCard(pair, badge("Duplicate", "tag"), [
    writeButton("Merge", () => change(merge(), "Merged.", ([, older]) => setState(older, "active"))),
    writeButton("Keep both", () => keepBoth(pair)),
  ]);
}

/** @param {Pair} pair */
const retiredCard = (pair) =>
  pairCard(
    pair,
    null,
    [writeButton("Undo: the retired one still holds", () => change(setState(pair.older, "active"), "Restored."))],
    ["Retired", "In its place"], // Either may have been the older.
  );

/** @param {Pair} pair */
const keepBoth = ({ older, newer }) => change(update(newer, { coexists_with: older.id }, older), "Settled.");

/** @param {Pair} pair @param {Child} label @param {Child[]} choices */
function pairCard({ older, newer }, label, choices, names = ["Older", "Newer"]) {
  /** @param {string} name @param {Card} memory */
  const side = (name, memory) => h("div", "", h("p", "muted", `${name} · ${day(memory.at)}`), words(memory));
  return h(
    "article",
    "card stack",
    h("div", "actions", label, projectBadge(newer)),
    h("div", "pair", side(names[0], older), side(names[1], newer)),
    h("div", "actions", choices),
  );
}
