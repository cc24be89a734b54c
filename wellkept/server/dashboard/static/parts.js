// The small pieces that pages are made of.

import { h, svg } from "./dom.js";
import { address, here } from "./route.js";

/** @type {Record<Kind, string>} */
export const KINDS = {
  project: "Note",
  personal: "Fact",
  answer: "Answer",
  task: "Lesson",
  tool: "Tool",
  message: "Message",
  commit: "Commit",
};
const BYTES_A_TOKEN = 3.5; // As the server counts them.
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} time */
export const day = (time) => DAY.format(new Date(time));

/** @param {string} time */
export const moment = (time) => MOMENT.format(new Date(time));

/** @param {number} count @param {string} one */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString()} ${count === 1 ? one : many}`;

/** @param {Counts} counts */
export const countsInWords = (counts) =>
  Object.entries(KINDS)
    .map(([kind, noun]) => ({ count: counts[/** @type {Kind} */ (kind)] ?? 0, noun }))
    .flatMap(({ count, noun }) => (count ? [counted(count, noun.toLowerCase())] : []))
    .join(" · ");

/** @param {string} text */
export const badge = (text, tone = text) => h("span", `badge ${tone}`, text);

/** Within one project, its name on every row would say nothing. @param {{project?: string | null}} memory */
export const projectBadge = ({ project }) => project && project !== here().project && badge(project, "outline");

/** @param {string} name */
export const subjectLink = (name) => h("a", { class: "chip", href: address("subjects", { subject: name }) }, name);

/** @param {string} title @param {Child[]} lines */
export const empty = (title, ...lines) => h("div", "empty", h("h2", "", title), lines.map((line) => h("p", "", line)));

/** @param {string[]} [warnings] */
export const notices = (warnings = []) => warnings.map((warning) => h("p", "notice", warning));

/** @param {Card} note */
export const noteBadges = ({ check, avoid, shared }) => [
  check && badge(`Check: ${check}`, "likely"),
  avoid.map((command) => badge(`Stops: ${command}`, "failure")),
  shared && badge("Shared", "answer"),
];

/** @param {Worded} memory */
export const words = (memory) => [
  (memory.title || memory.query) && h("span", "text cue", memory.title || memory.query),
  h("span", "text", afterItsTitle(memory).replace(/\n\s*\n/g, "\n")),
];

/** A commit's text opens with its title. @param {Worded} memory */
function afterItsTitle({ title, response, content }) {
  const text = response ?? content ?? "";
  return title && `${text}\n`.startsWith(`${title}\n`) ? text.slice(title.length).trim() : text;
}

/** @param {Card} memory */
export function byline(memory) {
  const writer = memory.author === "dashboard" ? "written here" : memory.author && `written by ${memory.author}`;
  const lines = [day(memory.at), memory.speaker && `${memory.commit ? "by" : "said by"} ${memory.speaker}`, writer];
  return h("span", "", lines.filter(Boolean).join(" · "));
}

/** @param {string} title @param {Child} subtitle @param {Child[]} actions */
export const heading = (title, subtitle, ...actions) =>
  h("div", "heading", h("div", "", h("h1", "", title), h("p", "muted", subtitle)), h("div", "actions", actions));

/** @param {string} title @param {Child} hint @param {Child[]} content */
export const section = (title, hint, ...content) =>
  h("section", { "aria-label": title }, h("h2", "", title), hint && h("p", "muted hint", hint), content);

/** @param {number} share */
export function bar(share) {
  const filled = h("span");
  filled.style.width = `${100 * Math.min(1, Math.max(0, share))}%`;
  return h("span", { class: "bar", "aria-hidden": "true" }, filled);
}

/** @param {string} caption @param {number} width @param {Child} marks */
export function plot(caption, width, marks) {
  const frame = { class: "plot", viewBox: `0 -3 ${width} 106`, preserveAspectRatio: "none", role: "img", "aria-label": caption };
  return h("div", "", h("p", "muted", caption), svg("svg", frame, marks));
}

/** A text exactly as an agent gets it. @param {string} text */
export const promptText = (text) => h("pre", { class: "prompt", tabindex: 0 }, text);

/** @param {string} text */
export const sizeInTokens = (text) => `about ${counted(Math.ceil(new Blob([text]).size / BYTES_A_TOKEN), "token")}`;
