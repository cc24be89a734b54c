// Lists of memories.

import { button, handling } from "./controls.js";
import { openMemory } from "./detail.js";
import { fill, h } from "./dom.js";
import { KINDS, badge, bar, byline, empty, noteBadges, notices, projectBadge, words } from "./parts.js";
import { state } from "./state.js";
import { messageOf } from "./toast.js";

/** A row that opens its memory. @param {string} id @param {Child[]} content */
export const opener = (id, ...content) =>
  h("button", { type: "button", class: "row brief", "data-id": id, onclick: handling(() => openMemory(id)) }, content);

/** @param {Card} memory @param {Child} [labels] In place of its kind. */
export const memoryButton = (memory, labels = badge(KINDS[memory.kind], memory.kind)) =>
  opener(
    memory.id,
    words(memory),
    h(
      "span",
      "meta",
      labels,
      memory.state !== "active" && badge(memory.state),
      memory.pinned && badge("Pinned", "likely"),
      memory.is_related && badge("Close in meaning", "outline"),
      noteBadges(memory),
      memory.lesson && lessonBadges(memory.lesson),
      projectBadge(memory),
      byline(memory),
      memory.tags.map((tag) => badge(`#${tag}`, "tag")),
    ),
  );

/** @param {NonNullable<Card["lesson"]>} lesson */
const lessonBadges = ({ outcome, support, frequency, utility }) => [
  badge(outcome === "failure" ? "warning" : outcome, outcome),
  frequency && [bar(utility / frequency), h("span", "", `helped ${utility} of ${frequency}`)],
  support > 1 && h("span", "", `seen ${support} times`),
];

/** @param {Child} opens @param {Child[]} actions */
export const row = (opens, ...actions) => h("li", "", opens, actions.some(Boolean) && h("div", "actions", actions));

/** @param {Card[]} memories */
export const memoryList = (memories) => h("ul", "list", memories.map((memory) => row(memoryButton(memory))));

/**
 * A list that loads one page, and the next on request.
 * @template {{id: string}} Item
 * @param {(offset: number) => Promise<Listing<Item>>} load @param {(item: Item) => HTMLElement} draw
 * @param {(first: Listing<Item>) => Child} nothing
 * @param {string} [sought] Pages are loaded until the one that has this id.
 */
export async function paged(load, draw, nothing, style = "list", sought = "") {
  const ids = new Set();
  let offset = 0;
  const list = h("ul", `${style} paged`);
  const more = button("Show more", showMore, "more");
  async function next() {
    const reply = await load(offset);
    offset += reply.memories.length;
    // What was written meanwhile pushes rows that are shown onto the next page.
    list.append(...reply.memories.filter(({ id }) => !ids.has(id) && ids.add(id)).map(draw));
    more.hidden = !reply.more;
    return reply;
  }
  async function showMore() {
    const shown = list.children.length;
    while (!more.hidden && list.children.length === shown) await next();
    /** @type {HTMLElement | null | undefined} */ (list.children[shown]?.querySelector("button, a"))?.focus();
  }
  const wanted = state.rowsShown;
  const first = await next();
  while (!more.hidden && (list.children.length < wanted || (sought && !ids.has(sought)))) await next();
  return h("div", "", notices(first.warnings), first.memories.length ? [list, more] : nothing(first));
}

/** A place for results, where a slow reply never overwrites a later one. @param {() => Promise<Child>} find */
export function results(find) {
  const element = h("div", "results");
  let latest = 0;
  async function search() {
    const turn = ++latest;
    element.ariaBusy = "true";
    try {
      const found = await find();
      if (turn === latest) fill(element, found);
    } catch (error) {
      if (turn === latest) fill(element, empty("That did not work", messageOf(error)));
    } finally {
      if (turn === latest) element.ariaBusy = null;
    }
  }
  return { element, search };
}
