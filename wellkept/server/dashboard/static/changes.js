// Making a change, saying what came of it, and undoing it.

import { button, closeDialogs } from "./controls.js";
import { h } from "./dom.js";
import { api } from "./server.js";
import { state } from "./state.js";
import { toast } from "./toast.js";

const MOST_NAMED = 4;

/** @param {Promise<Changed>} request @param {string} done @param {() => Promise<Changed>} [undo] */
export async function change(request, done, undo) {
  const { retired = [], warnings = [] } = await request;
  closeDialogs();
  await state.refresh();
  const lines = retired.slice(0, MOST_NAMED).map(({ id, content }) =>
    h("div", "split", h("span", "text", `This retired: “${content}”`), undoButton(() => setState(id, "active"))),
  );
  if (retired.length > MOST_NAMED) lines.push(h("div", "", `It retired ${retired.length - MOST_NAMED} more. See Review.`));
  if (undo && !retired.length) lines.push(h("div", "", undoButton(undo)));
  toast([done, ...warnings].join(" "), lines);
}

/** @param {string} id @param {Arguments} fields */
export const update = (id, fields) => api("update_memory", { memory_id: id, ...fields });

/** @param {string} id @param {"active" | "archived"} to */
export const setState = (id, to) => update(id, { state: to });

/** @param {() => Promise<Changed>} undo */
const undoButton = (undo) => button("Undo", () => change(undo(), "Undone."), "undo");
