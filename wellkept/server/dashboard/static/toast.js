// The one message that says what has just happened.

import { $, fill, h } from "./dom.js";
import { Refusal } from "./server.js";

const box = $("#toast");
let timer = 0;

/** One that has `actions` stays until it is closed. @param {string} message @param {Child[]} [actions] */
export function toast(message, actions = []) {
  keepToastInReach();
  clearTimeout(timer);
  const close = h("button", { type: "button", class: "close", "aria-label": "Close this message", onclick: clearToast }, "×");
  fill(box, h("div", "stack", h("span", "text", message), actions), close);
  if (!actions.length) timer = setTimeout(clearToast, 4000 + 50 * message.length);
}

export const clearToast = () => fill(box);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** A refused token is reported by the page that asks for another. @param {unknown} error */
export const report = (error) => (error instanceof Refusal && error.status === 401) || toast(messageOf(error));

/** All that is outside a modal dialog is inert. */
export function keepToastInReach() {
  const parent = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  if (box.parentElement !== parent) parent.append(box);
}
