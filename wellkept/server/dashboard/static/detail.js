// One memory: its text to edit, what can be done with it, and its timeline.

import { change, setState, update } from "./changes.js";
import { field, handling, openDialog, tagsIn, writeButton } from "./controls.js";
import { h } from "./dom.js";
import { askToForget } from "./forgetting.js";
import { KINDS, badge, byline, day, section, subjectLink, words } from "./parts.js";
import { address, keepInAddress } from "./route.js";
import { api } from "./server.js";
import { state } from "./state.js";

const ENDINGS = { inferred: "Outdated", replaced: "Replaced", edited: "Edited", merged: "Merged" };

/** @param {string} id */
export async function openMemory(id) {
  const memory = await api("detail", { memory_id: id });
  const hasTimeline = memory.timeline.length > 1 || memory.timeline[0].said_in.length > 0;
  openDialog(
    "panel",
    KINDS[memory.kind],
    editor(memory),
    origins(memory),
    hasTimeline && section("Timeline", "", h("ol", "timeline", memory.timeline.map(version))),
  );
  keepInAddress({ memory: id });
}

/** @param {Detail} memory */
function editor(memory) {
  const { id } = memory;
  const readonly = state.overview.read_only || memory.kind === "tool";
  const query = h("textarea", { required: true, readonly }, memory.query);
  const response = h("textarea", { required: true, readonly, class: "tall" }, memory.response);
  const tags = h("input", { value: memory.tags.join(", "), readonly: state.overview.read_only });
  /** A text area turns other line ends into its own. @param {HTMLInputElement | HTMLTextAreaElement} input */
  const edited = (input) => (input.value === input.defaultValue.replace(/\r\n?/g, "\n") ? null : input.value);
  function save() {
    const fields = { query: edited(query), response: edited(response), tags: edited(tags) === null ? null : tagsIn(tags.value) };
    return change(update(id, fields), "Saved.");
  }
  const canBePinned = ["project", "personal"].includes(memory.kind) && memory.state === "active";
  const pin = () => change(update(id, { pinned: !memory.pinned }), memory.pinned ? "Unpinned." : "Pinned.");
  return h(
    "form",
    { class: "stack", onsubmit: handling(save) },
    h("div", "meta", badge(memory.state), memory.pinned && badge("Pinned", "likely"), byline(memory)),
    ["answer", "task"].includes(memory.kind) && field(memory.kind === "task" ? "When to use" : "Question", query),
    field("Text", response),
    field("Tags", tags),
    h(
      "div",
      "actions",
      !state.overview.read_only && h("button", "primary", "Save"),
      canBePinned && writeButton(memory.pinned ? "Unpin" : "Pin", pin),
      memory.state === "active"
        ? writeButton("Archive", () => change(setState(id, "archived"), "Archived.", () => setState(id, "active")))
        : writeButton(memory.state === "suggested" ? "Accept" : "Restore", () => restore(memory)),
      writeButton("Forget", () => askToForget({ memory_ids: [id] }), "danger"),
    ),
  );
}

/** An edit is undone by taking its text back. Reviving the copy would make two memories of one. @param {Card} memory */
async function restore(memory) {
  if (memory.because !== "edited" || !memory.superseded_by) return change(setState(memory.id, "active"), "Restored.");
  const { query, response } = await api("detail", { memory_id: memory.id });
  return change(update(memory.superseded_by, { query, response }), "Restored.");
}

/** @param {Detail} memory */
function origins(memory) {
  const conversation = address("conversations", { conversation: memory.id });
  /** @type {[string, Child][]} */
  const lines = [
    ["Project", memory.project && h("a", { href: address("project", { project: memory.project }) }, memory.project)],
    ["Subjects", memory.subjects.length && h("div", "chips", memory.subjects.map(subjectLink))],
    ["Files", memory.files.join(", ")],
    ["Imported from", memory.origin],
    ["Said in", memory.has_conversation && h("a", { href: conversation }, "Open the conversation")],
    ["Id", h("code", "", memory.id)],
  ];
  return h("dl", "labelled spaced", lines.map(([label, value]) => value && [h("dt", "", label), h("dd", "", value)]));
}

/** @param {Sourced} memory */
function version(memory) {
  const ending = memory.because && memory.valid_until && `${ENDINGS[memory.because]} on ${day(memory.valid_until)}`;
  const undo = memory.because === "edited" ? "Use this text again" : "Undo: this still holds";
  return h(
    "li",
    memory.state,
    words(memory),
    h(
      "div",
      "meta",
      byline(memory),
      badge(ending || memory.state, memory.state),
      memory.state === "superseded" && writeButton(undo, () => restore(memory), "small"),
    ),
    memory.said_in.map((text) => h("blockquote", "text", `From the message: ${text}`)),
  );
}
