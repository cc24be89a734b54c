// What is known of a subject, and which others are named beside it.

import { change } from "./changes.js";
import { field, handling, searchBox, writeButton } from "./controls.js";
import { h } from "./dom.js";
import { askToForget } from "./forgetting.js";
import { linkPicture } from "./links.js";
import { memoryList } from "./lists.js";
import { counted, empty, heading, section, subjectLink } from "./parts.js";
import { address, here } from "./route.js";
import { api, inProject } from "./server.js";
import { state } from "./state.js";

export async function subjectsPage() {
  if (here().subject) return oneSubject(here().subject);
  const { subjects } = await api("subjects", inProject());
  const name = searchBox("A service, a file, a colleague. Press /");
  const open = () => (location.hash = address("subjects", { subject: name.value.trim() }));
  return [
    heading("Subjects", "What is known of one thing, and what it is linked to."),
    h("form", { class: "inline", onsubmit: handling(open) }, field("Subject", name), h("button", "primary", "Look up")),
    subjects.length
      ? section("Named lately", "", h("div", "chips card", subjects.map(subjectLink)))
      : empty("No subjects yet", "They come from the names, files and tags in notes, facts and answers."),
  ];
}

/** @param {string} subject */
async function oneSubject(subject) {
  const { memories, history, neighbours, spellings } = await api("subject", { ...inProject(), subject });
  const search = h("a", { href: address("conversations", { query: subject }) }, "Search conversations");
  const subtitle = memories.length ? `Named in ${counted(memories.length, "memory", "memories")}` : "No current memory names it.";
  return [
    heading(subject, subtitle, search, writeButton("Forget this subject", () => askToForget({ about: subject }), "danger")),
    neighbours.length && section("Links", "A thicker line means that more memories name both.", linkPicture(subject, neighbours)),
    memories.length && section("Known now", "", memoryList(memories)),
    history.length && section("Known before", "", memoryList(history)),
    section("Spellings", "Case, spaces, dashes and plurals make no difference, unless you part a spelling.", spellingsCard(subject, spellings)),
  ];
}

/** @param {string} subject @param {string[]} spellings */
function spellingsCard(subject, spellings) {
  const other = h("input", { required: true, placeholder: "Such as k8s for Kubernetes" });
  const merge = () => change(api("merge_subjects", { subject, spelling: other.value }), "Merged.");
  /** @param {string} spelling */
  function item(spelling) {
    const part = () => change(api("part_subject", { spelling }), `“${spelling}” is now a subject by itself.`);
    return h("li", "actions", h("code", "", spelling), spelling !== subject && writeButton("Part", part, "small"));
  }
  return h(
    "div",
    "card stack",
    h("ul", "chips", [...new Set([subject, ...spellings])].map(item)),
    !state.overview.read_only &&
      h("form", { class: "inline", onsubmit: handling(merge) }, field("Another name for it", other), h("button", "", "Merge")),
  );
}
