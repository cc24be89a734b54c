// One project as an agent meets it, or the list of projects.

import { openNewMemory } from "./adding.js";
import { archive, change, update } from "./changes.js";
import { writeButton } from "./controls.js";
import { h } from "./dom.js";
import { memoryButton, paged, row } from "./lists.js";
import { badge, countsInWords, day, empty, heading, notices, promptText, section, sizeInTokens } from "./parts.js";
import { address, here } from "./route.js";
import { api, inProject } from "./server.js";
import { state } from "./state.js";

export async function projectPage() {
  const name = here().project;
  if (!name) return everyProject();
  const unpinned = { ...inProject(), kind: "project", state: "active", pinned: false };
  const [{ briefing, pinned, to_check, warnings }, notes, { project }] = await Promise.all([
    api("project", inProject()),
    paged(
      (offset) => api("memories", { ...unpinned, offset }),
      noteRow,
      () => h("p", "none", "There are none yet. Agents add them with record_project_memory."),
    ),
    state.freshOverview,
  ]);
  return [
    heading(name, project?.locations.join(" · ") || "Known only by its name", writeButton("New note", openNewMemory, "primary")),
    notices(project?.excluded ? [...warnings, "Nothing is captured from this project's conversations."] : warnings),
    to_check.length &&
      section("Notes to check", "Agents are told to verify these before they rely on them.", h("ul", "list", to_check.map(checkRow))),
    section(
      "Briefing",
      `What an agent gets at the start of a conversation here: ${sizeInTokens(briefing)}.`,
      promptText(briefing),
    ),
    section(
      "Pinned",
      "",
      pinned.length ? h("ul", "list", pinned.map(noteRow)) : h("p", "none", "Pin a note, and it opens every conversation."),
    ),
    section("Notes", "", notes),
  ];
}

/** @param {Card} note */
function noteRow(note) {
  const pin = () => change(update(note, { pinned: !note.pinned }), note.pinned ? "Unpinned." : "Pinned.");
  const labels = [!note.project && badge("Every project", "outline"), note.files.map((file) => h("code", "", file))];
  return row(memoryButton({ ...note, pinned: false }, labels), writeButton(note.pinned ? "Unpin" : "Pin", pin, "small"));
}

/** @param {Card} note */
function checkRow(note) {
  const confirm = () => change(update(note, { state: "active", requires_verification: false }), "Confirmed.");
  return row(
    memoryButton(note, null),
    writeButton("Still true", confirm, "small"),
    writeButton("Archive", () => archive(note), "small"),
  );
}

async function everyProject() {
  const { projects } = await api("projects");
  /** @param {Project} project */
  const link = ({ name, locations, counts, excluded, updated_at }) =>
    h(
      "a",
      { class: "row", href: address("project", { project: name }) },
      h("span", "text cue", name),
      h("span", "text muted", locations.join(" · ")),
      h("span", "meta", h("span", "", countsInWords(counts)), updated_at && `changed ${day(updated_at)}`, excluded && badge("Not captured", "tag")),
    );
  return [
    heading("Projects", "Choose one to see its briefing and its notes."),
    projects.length
      ? h("ul", "list", projects.map((project) => row(link(project))))
      : empty("No projects yet", "One appears when an agent records a note in a repository, or when you import its transcripts."),
  ];
}
