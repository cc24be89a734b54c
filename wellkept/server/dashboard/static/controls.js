// Buttons, fields and dialogs.

import { $, fill, h } from "./dom.js";
import { here, keepInAddress, leaveMemory } from "./route.js";
import { state } from "./state.js";
import { clearToast, keepToastInReach, report, toast } from "./toast.js";

const TYPING_PAUSE = 200; // Milliseconds.

/** An event handler that reports its failure, and acts once however often it is pressed. @param {() => unknown} work */
export function handling(work) {
  let busy = false;
  return async (/** @type {UIEvent} */ event) => {
    event.preventDefault();
    // The second click of a double click may land on whatever has moved under the pointer since the first.
    if (busy || event.detail > 1) return;
    busy = true;
    try {
      await work();
    } catch (error) {
      report(error);
    }
    busy = false;
  };
}

/** @param {string} label @param {() => unknown} work */
export const button = (label, work, style = "") => h("button", { type: "button", class: style, onclick: handling(work) }, label);

/** A reader who may not write is not offered it. @param {string} label @param {() => unknown} work */
export const writeButton = (label, work, style = "") => !state.overview.read_only && button(label, work, style);

/** @param {string} label @param {Child} control */
export const field = (label, control) => h("label", "", h("span", "", label), control);

/** @param {Record<string, string>} labels By their values. */
export const choice = (labels) => h("select", "", Object.entries(labels).map(([value, label]) => new Option(label, value)));

/** @param {string} placeholder */
export const searchBox = (placeholder) => h("input", { type: "search", placeholder, "aria-keyshortcuts": "/" });

/** @param {string} text */
export const tagsIn = (text) => text.split(",").map((tag) => tag.trim().replace(/^#/, "")).filter(Boolean);

/**
 * Keep a control's value in the address, and call `apply` when it changes.
 * @param {string} name @param {HTMLInputElement | HTMLSelectElement} control @param {() => Promise<void>} apply
 */
export function filter(name, control, apply, usual = "") {
  const isChoice = control instanceof HTMLSelectElement;
  let timer = 0;
  control.value = here()[name] ?? usual;
  control.dataset.id = `filter-${name}`;
  control.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (!control.isConnected) return;
      const value = control.value === usual ? "" : control.value;
      // Back undoes a whole search, and not each pause in typing it.
      keepInAddress({ [name]: value }, isChoice || !here()[name]);
      apply().catch(report);
    }, isChoice ? 0 : TYPING_PAUSE);
  });
  return control;
}

/** The panel holds one memory. A question can stand above it. @param {"panel" | "question"} id */
export const dialog = (id) => /** @type {HTMLDialogElement} */ ($(`#${id}`));

/** @param {"panel" | "question"} id @param {string} title @param {Child[]} content */
export function openDialog(id, title, ...content) {
  const box = dialog(id);
  const close = id === "panel" && button("Close", closeUnlessTyping);
  fill(box, h("div", "heading", h("h1", { id: `${id}-title` }, title), close), content);
  if (box.open) box.querySelector("button")?.focus();
  else box.showModal();
  box.scrollTop = 0;
  keepToastInReach();
}

/** A text area turns other line ends into its own. @param {HTMLInputElement | HTMLTextAreaElement} input */
export const isEdited = (input) => input.value !== input.defaultValue.replace(/\r\n?/g, "\n");

export function closeUnlessTyping() {
  const panel = dialog("panel");
  function discard() {
    panel.close();
    clearToast();
  }
  const typed = [...panel.querySelectorAll("textarea"), ...panel.querySelectorAll("input")].some(isEdited);
  if (typed) toast("What you typed is not saved.", [h("div", "", button("Discard it", discard))]);
  else panel.close();
}

export function closeDialogs() {
  dialog("question").close();
  dialog("panel").close();
  leaveMemory();
  keepToastInReach();
}
