// Ticking several memories, and acting on them at once.

import { change, seen } from "./changes.js";
import { button, dialog, field, handling, openDialog, tagsIn } from "./controls.js";
import { h } from "./dom.js";
import { askToForget } from "./forgetting.js";
import { counted } from "./parts.js";
import { api } from "./server.js";

export class Selection {
  /** In the order of the list. @type {{memory: Card, box: HTMLInputElement}[]} */
  #rows = [];
  #lastTicked = -1;
  /** @type {HTMLInputElement} */
  #all = h("input", { type: "checkbox", disabled: true, onclick: () => this.#tickAll() });
  #count = h("span", { class: "muted", "aria-live": "polite" });
  #archive = button("Archive", () => this.#move("archived", "Archived"), "small");
  #restore = button("Restore", () => this.#move("active", "Restored"), "small");
  #actions = h(
    "div",
    { class: "actions", hidden: true },
    button("Tag", () => this.#askForTags(), "small"),
    this.#archive,
    this.#restore,
    button("Forget", () => askToForget({ memory_ids: ids(this.#chosen()) }), "small danger"),
  );
  toolbar = h("div", "toolbar", h("label", "tick", this.#all, "Select all shown"), this.#count, this.#actions);

  /** The next row's box. With Shift, a click reaches back to the box that was ticked before. @param {Card} memory */
  box(memory) {
    const at = this.#rows.length;
    const box = h("input", { type: "checkbox", "aria-label": `Select: ${(memory.query || memory.response).slice(0, 60)}` });
    box.addEventListener("click", (event) => {
      const from = event.shiftKey && this.#lastTicked >= 0 ? this.#lastTicked : at;
      this.#lastTicked = at;
      this.#tick(Math.min(from, at), Math.max(from, at) + 1, box.checked);
    });
    this.#rows.push({ memory, box });
    this.#all.disabled &&= Boolean(memory.is_related);
    if (this.#all.checked && !memory.is_related) Object.assign(this.#all, { checked: false, indeterminate: true });
    return h("label", "select", box);
  }

  /** Those that are only close in meaning come last, and are ticked only one by one. */
  #matching() {
    return this.#rows.filter(({ memory }) => !memory.is_related);
  }

  #tickAll() {
    this.#tick(0, this.#all.checked ? this.#matching().length : this.#rows.length, this.#all.checked);
  }

  #chosen() {
    return this.#rows.filter(({ box }) => box.checked).map(({ memory }) => memory);
  }

  /** @param {number} start @param {number} end @param {boolean} checked */
  #tick(start, end, checked) {
    for (const { box } of this.#rows.slice(start, end)) box.checked = checked;
    const chosen = this.#chosen();
    this.#all.checked = !this.#all.disabled && this.#matching().every(({ box }) => box.checked);
    this.#all.indeterminate = chosen.length > 0 && !this.#all.checked;
    this.#count.textContent = chosen.length ? `${chosen.length.toLocaleString()} selected` : "";
    this.#actions.hidden = !chosen.length;
    this.#archive.hidden = !chosen.some((memory) => canMove(memory, "archived"));
    this.#restore.hidden = !chosen.some((memory) => canMove(memory, "active"));
  }

  /** @param {"active" | "archived"} to @param {string} done */
  #move(to, done) {
    const moved = this.#chosen().filter((memory) => canMove(memory, to));
    const from = to === "active" ? "archived" : "active";
    const undo = moved.every((memory) => memory.state === from) ? (/** @type {Card[]} */ now) => changeAll(now, { state: from }) : undefined;
    return change(changeAll(moved, { state: to }), `${done} ${counted(moved.length, "memory", "memories")}.`, undo);
  }

  #askForTags() {
    const chosen = this.#chosen();
    const these = counted(chosen.length, "memory", "memories");
    const added = h("input", { placeholder: "With commas between them" });
    const removed = h("input");
    function apply() {
      const tags = { add_tags: tagsIn(added.value), remove_tags: tagsIn(removed.value) };
      if (!tags.add_tags.length && !tags.remove_tags.length) throw new Error("Give a tag to add or to remove.");
      return change(changeAll(chosen, tags), `Tagged ${these}.`);
    }
    const actions = h("div", "actions end", button("Cancel", () => dialog("question").close()), h("button", "primary", "Apply"));
    const fields = [field("Tags to add", added), field("Tags to remove", removed)];
    openDialog("question", `Tag ${these}`, h("form", { class: "stack", onsubmit: handling(apply) }, fields, actions));
  }
}

/** @param {Card[]} memories */
const ids = (memories) => memories.map((memory) => memory.id);

/** @param {Card[]} memories @param {Arguments} fields */
const changeAll = (memories, fields) => api("change_several", { memory_ids: ids(memories), seen: seen(...memories), ...fields });

/** The copy that an edit leaves is no memory of its own. @param {Card} memory @param {State} to */
const canMove = (memory, to) =>
  memory.state !== to && memory.because !== "edited" && !(to === "archived" && memory.state === "superseded");
