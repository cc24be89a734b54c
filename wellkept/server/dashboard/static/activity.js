// What agents were told unasked, what that cost, and what they opened.

import { button, choice, field, filter } from "./controls.js";
import { openMemory } from "./detail.js";
import { h, svg } from "./dom.js";
import { opener, results, row } from "./lists.js";
import { badge, counted, day, empty, heading, moment, plot, projectBadge, section } from "./parts.js";
import { address, here } from "./route.js";
import { api, inProject } from "./server.js";

const SPANS = { 7: "The last 7 days", 30: "The last 30 days", 90: "The last 90 days" };
const OCCASIONS = { briefing: "At the start", resumption: "On resuming", prompt: "At a prompt", failure: "At a failure" };
const FORMS = { whole: "given", pointer: "pointed to", suggestion: "asked about", title: "listed" };

export async function activityPage() {
  const { element, search } = results(async () => {
    const found = await api("activity", { ...inProject(), since: `${Number(here().days ?? 7) - 1} days ago` });
    if (found.count || found.opened.length) return [cost(found), opened(found), conversations(found)];
    return empty("No agent was told anything in this time", ["Hooks come with the plugin, or with ", h("code", "", "wellkept install --hooks"), "."]);
  });
  await search();
  return [
    heading("Activity", "What agents were told unasked, what that cost, and what they opened.", field("Time", filter("days", choice(SPANS), search, "7"))),
    element,
  ];
}

/** @param {Activity} activity */
function cost({ tokens, count, days }) {
  const top = Math.max(1, ...days.map((one) => one.tokens));
  const named = (/** @type {string} */ date) => day(`${date}T12:00`);
  const bars = days.map((one, at) => {
    const height = (100 * one.tokens) / top;
    const tip = svg("title", "", `${named(one.day)}: ${counted(one.tokens, "token")}`);
    return svg("rect", { x: at + 0.1, width: 0.8, y: 103 - height, height }, tip);
  });
  return h(
    "div",
    "card",
    h("h2", "flush", `${counted(tokens, "token")} in ${counted(count, "conversation")}`),
    plot(`Tokens by day, up to ${top.toLocaleString()}`, days.length, bars),
    h("div", "meta ends", h("span", "", named(days[0].day)), h("span", "", "Today")),
  );
}

/** @param {Activity} activity */
function opened({ opened }) {
  const rows = opened.map(({ id, title, times }) => row(opener(id, h("span", "text", title), h("span", "meta", `opened ${counted(times, "time")}`))));
  return section("Opened by agents", "", rows.length ? h("ul", "list scrolling", rows) : h("p", "none", "No note was opened."));
}

/** @param {Activity} activity */
const conversations = ({ conversations, count }) =>
  section("Conversations", count > conversations.length && `These are the latest ${conversations.length}.`, h("ul", "stack", conversations.map(conversationCard)));

/** @param {ConversationActivity} held */
function conversationCard(held) {
  const name = held.title ?? (held.session_id ? "A conversation that was not captured" : "A briefing that was asked for");
  const titles = held.told.filter(({ form }) => form === "title");
  return h(
    "li",
    "card",
    held.id ? h("a", { class: "text cue", href: address("conversations", { conversation: held.id }) }, name) : h("span", "text cue", name),
    h("div", "meta", badge(counted(held.tokens, "token"), "tag"), projectBadge(held), h("span", "", [moment(held.at), held.client].filter(Boolean).join(" · "))),
    toldList(held.told.filter(({ form }) => form !== "title")),
    titles.length && h("details", "", h("summary", "", `The titles of ${counted(titles.length, "note")}`), toldList(titles)),
    !held.told.length && h("p", "muted", "It was told only when to record a note."),
  );
}

/** @param {Told[]} told */
const toldList = (told) =>
  h("ul", "told", told.map(({ id, title, form, occasion }) =>
    h("li", "", h("span", "muted", `${OCCASIONS[occasion]}, ${FORMS[form]}`), button(title, () => openMemory(id), "link"))));
