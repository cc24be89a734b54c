// Shortcuts, and keeping the focus when a page is drawn again.

import { $ } from "./dom.js";

const ROWS = "main :is(button, a).row";
/** @type {Record<string, number>} */
const STEPS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const withControl = event.ctrlKey || event.metaKey;
  // A held key would go on to press whatever takes the place of its button.
  if (event.repeat && event.key === "Enter" && target.matches("button")) return event.preventDefault();
  if (withControl && event.key === "Enter") return target.closest("form")?.requestSubmit();
  if (target.matches("input:not([type=checkbox]), textarea, select")) return;
  if (withControl && event.key === "z") return all("#toast .undo")[0]?.click();
  if (withControl || event.altKey || $("dialog[open]")) return;
  const rows = all(ROWS);
  const item = target.closest("li");
  const at = rows.findIndex((row) => row.parentElement === item);
  if (event.key === "/") all("[aria-keyshortcuts='/']")[0]?.focus();
  else if (event.key === "x") item?.querySelector("input")?.click();
  else if (event.key in STEPS && (at >= 0 || !event.key.startsWith("Arrow"))) rows[Math.max(0, at + STEPS[event.key])]?.focus();
  else return;
  event.preventDefault();
}

/** Call it before the page is replaced, and what it returns afterwards. */
export function keepFocus() {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  if (!$("main").contains(focused) && focused !== document.body) return () => {};
  const at = all(ROWS).findIndex((row) => row.parentElement === focused.closest("li"));
  const id = (all(ROWS)[at] ?? focused).dataset.id;
  return () => {
    const same = all("main [data-id]").find((element) => element.dataset.id === id);
    (same ?? all(ROWS)[at] ?? $("main")).focus({ preventScroll: true });
  };
}
