// Trying a task or a question, as an agent would.

import { button, field, handling } from "./controls.js";
import { openMemory } from "./detail.js";
import { h } from "./dom.js";
import { opener, results, row } from "./lists.js";
import { KINDS, badge, bar, counted, day, heading, notices, projectBadge, promptText, section, sizeInTokens, words } from "./parts.js";
import { here, keepInAddress } from "./route.js";
import { api, inProject } from "./server.js";

const SCORES = {
  semantic_score: "Meaning",
  keyword_score: "Keywords",
  recency_score: "Recency",
  confidence_score: "Confidence",
  usage_score: "Usage",
  policy_score: "Overall",
};

export async function askPage() {
  const placeholder = "A task, a question or an error. Shift and Enter begin a new line";
  const question = h("textarea", { required: true, placeholder, "aria-keyshortcuts": "/", onkeydown: askOnEnter }, here().query);
  const budget = h("input", { type: "number", min: 50, max: 100_000, placeholder: "Usual", value: here().tokens });
  const { element, search } = results(async () => {
    const { query, tokens } = here();
    if (!query) return null;
    const trial = await api("ask", { ...inProject(), query, tokens });
    return [notices(trial.warnings), recollection(trial), trial.candidates.length && verdict(trial)];
  });
  function ask() {
    keepInAddress({ query: question.value.trim(), tokens: budget.value }, true);
    return search();
  }
  await search();
  return [
    heading("Ask", "See what an agent would get, and why. Nothing is counted or stored."),
    h("form", { class: "inline ask", onsubmit: handling(ask) }, field("Question", question), field("Tokens", budget), h("button", "primary", "Ask")),
    element,
  ];
}

/** @param {KeyboardEvent} event */
function askOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  /** @type {HTMLTextAreaElement} */ (event.target).form?.requestSubmit();
}

/** @param {Trial} trial */
function recollection({ recalled, prompt_context }) {
  const title = "What recall_memory gives";
  if (!recalled.length) return section(title, "", h("p", "none", "Nothing. No memory is close enough to be worth its tokens."));
  return section(
    title,
    `${counted(recalled.length, "memory", "memories")} in ${sizeInTokens(prompt_context)}, the best first.`,
    h("ol", "list", recalled.map(recalledRow)),
    h("details", "", h("summary", "", "The text that the agent reads"), promptText(prompt_context)),
  );
}

/** @param {Recalled} memory */
function recalledRow(memory) {
  const later = memory.maybe_outdated_by;
  return row(
    opener(
      memory.id,
      words(memory),
      h(
        "span",
        "meta",
        badge(KINDS[memory.kind], memory.kind),
        projectBadge(memory),
        h("span", "", day(memory.at), memory.speaker && ` · said by ${memory.speaker}`),
        why(memory),
        memory.check && badge(`Check: ${memory.check}`, "likely"),
        later && badge("May be outdated", "likely"),
        memory.truncated && badge("Excerpt", "tag"),
      ),
    ),
    later && button("See the later one", () => openMemory(later), "small"),
  );
}

/** @param {Recalled} memory */
function why({ via, shared_words }) {
  if (via) return h("span", "why", "Linked to a better result by ", h("mark", "", via));
  if (!shared_words.length) return h("span", "why", "Related, with no word in common");
  return h("span", "why", "Shares ", shared_words.map((word) => [h("mark", "", word), " "]));
}

/** @param {Trial} trial */
function verdict({ action, reason, scores, candidates }) {
  const measured = Object.entries(SCORES).filter(([name]) => name in scores);
  const bars = measured.map(([name, label]) => [h("span", "muted", label), bar(scores[name]), h("span", "", scores[name].toFixed(2))]);
  const rows = candidates.map((one) => {
    const differences = one.differences.map((text) => badge(`Differs: ${text}`, "likely"));
    return row(opener(one.id, words(one), h("span", "meta", bar(one.score), one.score.toFixed(2), differences)));
  });
  const summary = h("div", "actions", badge(action), h("span", "", reason));
  const stored = h("ul", "list", rows);
  return section(
    "What resolve_memory decides",
    "",
    action === "none"
      ? h("div", "card", summary, h("details", "", h("summary", "", "The nearest answers, all too far"), stored))
      : h("div", "stack", h("div", "card stack", summary, h("div", "scores", bars)), stored),
  );
}
