// One memory: its text to edit, what can be done with it, and its timeline.

import { archive, change, setState, update } from "./changes.js";
import { field, handling, isEdited, openDialog, tagsIn, writeButton } from "./controls.js";
import { h } from "./dom.js";
import { askToForget } from "./forgetting.js";
import { KINDS, badge, byline, day, noteBadges, notices, section, subjectLink, words } from "./parts.js";
import { address, here, keepInAddress } from "./route.js";
import { api, isOutOfDate } from "./server.js";
import { state } from "./state.js";

const ENDINGS = { inferred: "Outdated", replaced: "Replaced", edited: "Edited", merged: "Merged" };

/** @param {string} id @param {Record<string, string>} [typed] What could not be saved, by its field. */
export async function openMemory(id, typed) {
  const memory = await api("detail", { memory_id: id });
  const hasTimeline = memory.timeline.length > 1 || memory.timeline[0].said_in.length > 0;
  openDialog(
    "panel",
    KINDS[memory.kind],
    editor(memory, typed),
    origins(memory),
    hasTimeline && section("Timeline", "", h("ol", "timeline", memory.timeline.map((one) => version(one, memory.timeline)))),
  );
  keepInAddress({ memory: id }, !here().memory);
}

/** @param {Detail} memory @param {Record<string, string>} [typed] */
function editor(memory, typed) {
  const isFact = ["project", "personal"].includes(memory.kind);
  const readonly = state.overview.read_only || memory.kind === "tool";
  const inputs = {
    title: h("input", { value: memory.title, readonly, maxlength: 200 }),
    query: h("textarea", { required: true, readonly }, memory.query),
    response: h("textarea", { required: true, readonly, class: "tall" }, memory.response),
    avoid: h("textarea", { readonly, placeholder: "The beginning of a command on each line" }, memory.avoid.join("\n")),
    tags: h("input", { value: memory.tags.join(", "), readonly: state.overview.read_only }),
  };
  for (const [name, input] of Object.entries(inputs)) input.value = typed?.[name] ?? input.value;
  const edited = () => Object.fromEntries(Object.entries(inputs).flatMap(([name, one]) => (isEdited(one) ? [[name, one.value]] : [])));

  /** Whatever was typed goes with it. @param {Arguments} more @param {string} done */
  async function save(more, done) {
    const { tags, avoid, ...texts } = edited();
    if (Object.values(texts).some((text) => !text.trim())) throw new Error("Nothing was saved, as a text cannot be blank.");
    if (!Object.keys({ ...edited(), ...more }).length) throw new Error("Nothing was changed.");
    const lists = { tags: tags === undefined ? null : tagsIn(tags), avoid: avoid?.split("\n").filter((line) => line.trim()) };
    // Without its title, a new text would lose it.
    const request = update(memory, { ...texts, ...lists, ...more, title: isFact ? inputs.title.value : null });
    await change(request, done).catch(async (error) => {
      if (!isOutOfDate(error) || !Object.keys(edited()).length) throw error;
      await openMemory(memory.id, edited());
    });
  }
  const pin = () => save({ pinned: !memory.pinned }, memory.pinned ? "Unpinned." : "Pinned.");
  const isTyping = () => Object.keys(edited()).length > 0;
  const archiveIt = () => (isTyping() ? save({ state: "archived" }, "Saved and archived.") : archive(memory));
  const restoreIt = () => (isTyping() ? save({ state: "active" }, "Saved, and it is active.") : restore(memory, memory.timeline));
  return h(
    "form",
    { class: "stack", onsubmit: handling(() => save({}, "Saved.")) },
    typed && notices([`Nothing was saved, as this has changed since you opened it. It is ${memory.state}, and reads: “${memory.response}”`]),
    h("div", "meta", badge(memory.state), memory.pinned && badge("Pinned", "likely"), noteBadges({ ...memory, avoid: [] }), byline(memory)),
    (memory.kind === "project" || (isFact && memory.title)) && field("Title", inputs.title),
    ["answer", "task"].includes(memory.kind) && field(memory.kind === "task" ? "When to use" : "Question", inputs.query),
    field("Text", inputs.response),
    memory.kind === "project" && field("Commands to avoid", inputs.avoid),
    field("Tags", inputs.tags),
    h(
      "div",
      "actions",
      !state.overview.read_only && h("button", "primary", "Save"),
      isFact && memory.state === "active" && writeButton(memory.pinned ? "Unpin" : "Pin", pin),
      memory.state === "active" ? writeButton("Archive", archiveIt) : writeButton(memory.state === "suggested" ? "Accept" : "Restore", restoreIt),
      writeButton("Forget", () => askToForget({ memory_ids: [memory.id] }), "danger"),
    ),
  );
}

/**
 * An edit is undone by taking its text back. Reviving the copy would make two memories of one.
 * @param {Card} memory @param {Card[]} timeline
 */
async function restore(memory, timeline) {
  const current = timeline.find(({ id }) => id === memory.superseded_by);
  if (memory.because !== "edited" || !current) return change(setState(memory, "active"), memory.state === "suggested" ? "Accepted." : "Restored.");
  const { query, response } = await api("detail", { memory_id: memory.id });
  return change(update(current, { query, response, title: memory.title }), "Restored.");
}

/** @param {Detail} memory */
function origins(memory) {
  const conversation = address("conversations", { conversation: memory.id });
  /** @type {[string, Child][]} */
  const lines = [
    ["Project", memory.project && h("a", { href: address("project", { project: memory.project }) }, memory.project)],
    ["Subjects", memory.subjects.length && h("div", "chips", memory.subjects.map(subjectLink))],
    ["Files", memory.files.join(", ")],
    ["Shared as", memory.shared && h("code", "", `.wellkept/notes/${memory.shared}`)],
    ["Commit", memory.commit && h("code", "", memory.commit)],
    ["Imported from", memory.origin],
    ["Said in", memory.has_conversation && h("a", { href: conversation }, "Open the conversation")],
    ["Id", h("code", "", memory.id)],
  ];
  return h("dl", "labelled spaced", lines.map(([label, value]) => value && [h("dt", "", label), h("dd", "", value)]));
}

/** @param {Sourced} memory @param {Card[]} timeline */
function version(memory, timeline) {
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
      memory.state === "superseded" && writeButton(undo, () => restore(memory, timeline), "small"),
    ),
    memory.said_in.map((text) => h("blockquote", "text", `From the message: ${text}`)),
  );
}
