// Conversations by their digests, and the messages of one.

import { button, field, filter, searchBox } from "./controls.js";
import { openMemory } from "./detail.js";
import { h } from "./dom.js";
import { paged, results, row } from "./lists.js";
import { badge, empty, heading, moment, projectBadge, section } from "./parts.js";
import { address, here } from "./route.js";
import { api, inProject } from "./server.js";

export async function conversationsPage() {
  if (here().conversation) return oneConversation(here().conversation);
  const { element, search } = results(() => {
    const { query, since, until } = here();
    const wanted = { ...inProject(), query, since, until };
    return paged((offset) => api("conversations", { ...wanted, offset }), digestRow, nothing);
  });
  await search();
  return [
    heading("Conversations", "Each one's digest says where it was left. The latest comes first."),
    h(
      "div",
      { class: "filters dated", role: "search" },
      field("Search", filter("query", searchBox("Anything that was said. Press /"), search)),
      field("From", filter("since", h("input", { type: "date" }), search)),
      field("To", filter("until", h("input", { type: "date" }), search)),
    ),
    element,
  ];
}

function nothing() {
  if (here().query || here().since || here().until) return empty("No conversation matches");
  const capture = h("code", "", "wellkept install --hooks");
  return empty("No conversations yet", ["Bring in transcripts with ", h("code", "", "wellkept import"), ", or capture them with ", capture, "."]);
}

/** A digest has a line for each part, such as "Branch: main". @param {Card} digest @returns {[string, string][]} */
const partsOf = (digest) =>
  digest.response.split("\n").map((line) => {
    const [, label = "", text = line] = /^([A-Z][\w -]{2,12}): (.*)$/s.exec(line) ?? [];
    return [label, text];
  });

/** @param {Card} digest */
function digestRow(digest) {
  const parts = Object.fromEntries(partsOf(digest));
  const found = digest.found_by;
  return row(
    h(
      "a",
      { class: "row brief lines-2", "data-id": digest.id, href: address("conversations", { conversation: digest.id, at: found?.id ?? "" }) },
      h("span", "text cue", parts.Asked ?? digest.response),
      found ? h("blockquote", "text", found.text) : parts.Asked && parts["Last reply"] && h("span", "text muted", parts["Last reply"]),
      h(
        "span",
        "meta",
        digest.is_related && badge("Close in meaning", "outline"),
        projectBadge(digest),
        h("span", "", moment(digest.at)),
        parts.Branch && h("code", "", parts.Branch),
        parts.Committed && badge("Committed", "success"),
        parts.Failed && badge("A command failed", "failure"),
        parts["Open to-dos"] && badge("Open to-dos", "likely"),
      ),
    ),
  );
}

/** @param {string} id Of its digest, or of anything that was said in it. */
async function oneConversation(id) {
  const [source, messages] = await Promise.all([
    api("detail", { memory_id: id }),
    paged(
      (offset) => api("conversation", { memory_id: id, offset }),
      (message) => messageCard(message, [id, here().at].includes(message.id)),
      () => h("p", "none", "Its messages were not kept."),
      "stack",
      here().at,
    ),
  ]);
  const subtitle = [moment(source.at), source.project, source.session_id].filter(Boolean).join(" · ");
  const parts = Object.entries(source.digest).map(([label, items]) => [h("dt", "", label), h("dd", "", items.map((item) => h("p", "text", item)))]);
  return [
    heading("Conversation", subtitle, h("a", { href: address("conversations") }, "All conversations")),
    parts.length && section("Digest", "", h("dl", "labelled card", parts)),
    section("Messages", "", messages),
  ];
}

/** @param {Card} message @param {boolean} isSought */
function messageCard(message, isSought) {
  const open = button("Details", () => openMemory(message.id), "small quiet");
  open.dataset.id = message.id;
  return h(
    "li",
    { class: message.speaker === "assistant" ? "card turn" : "card turn asked", "aria-current": isSought && "true" },
    h("div", "meta", h("strong", "", message.speaker ?? "user"), moment(message.at), message.state !== "active" && badge(message.state), open),
    h("p", "text", message.response),
  );
}
