// Making a change, saying what came of it, and undoing it.

import { button, closeDialogs } from "./controls.js";
import { h } from "./dom.js";
import { api, isOutOfDate } from "./server.js";
import { state } from "./state.js";
import { toast } from "./toast.js";

const MOST_NAMED = 4;

/**
 * @param {Promise<Changed>} request @param {string | ((reply: Changed) => string)} done
 * @param {(changed: Card[]) => Promise<Changed>} [undo]
 */
export async function change(request, done, undo) {
  const reply = await request.catch(async (error) => {
    if (isOutOfDate(error)) await showAsItIs();
    throw error;
  });
  await showAsItIs();
  const { changed = [], retired = [], warnings = [] } = reply;
  const lines = retired.slice(0, MOST_NAMED).map((old) =>
    h("div", "split", h("span", "text", `This retired: “${old.response}”`), undoButton(() => setState(old, "active"))),
  );
  if (retired.length > MOST_NAMED) lines.push(h("div", "", `It retired ${retired.length - MOST_NAMED} more. See Review.`));
  if (undo && !retired.length) lines.push(h("div", "", undoButton(() => undo(changed))));
  toast([typeof done === "string" ? done : done(reply), ...warnings].join(" "), lines);
}

function showAsItIs() {
  closeDialogs();
  return state.refresh();
}

/** The server refuses a change to a memory that has changed after this. @param {Card[]} memories */
export const seen = (...memories) => memories.map((memory) => memory.updated_at).reduce(later);

/** A time may lack its fraction, so its Z must not take part. @param {string} one @param {string} other */
const later = (one, other) => (one.replace("Z", "") > other.replace("Z", "") ? one : other);

/** @param {Card} memory @param {Arguments} fields @param {Card[]} others Those that the fields name. */
export const update = (memory, fields, ...others) => api("update", { memory_id: memory.id, seen: seen(memory, ...others), ...fields });

/** @param {Card} memory @param {State} to */
export const setState = (memory, to) => update(memory, { state: to });

/** @param {Card} memory @param {string} [done] */
export const archive = (memory, done = "Archived.") =>
  change(setState(memory, "archived"), done, ([now]) => setState(now, memory.state));

/** @param {() => Promise<Changed>} undo */
const undoButton = (undo) => button("Undo", () => change(undo(), "Undone."), "undo");
