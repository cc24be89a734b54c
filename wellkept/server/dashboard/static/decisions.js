// Trying a question, and the decisions that agents got.

const SCORES = {
  semantic_score: "Meaning",
  keyword_score: "Keywords",
  recency_score: "Recency",
  confidence_score: "Confidence",
  usage_score: "Usage",
  policy_score: "Overall",
};

function verdict(decision) {
  const scores = Object.entries(SCORES).filter(([name]) => name in decision.scores);
  const opener = (memory, ...meta) =>
    h("li", h("button.row", { type: "button", onclick: handling(() => openMemory(memory.id)) }, words(memory), h("span.meta", meta)));
  const candidate = (one) =>
    opener(one, bar(one.score), one.score.toFixed(2), one.differences.map((text) => badge(`Differs: ${text}`, "likely")));
  return [
    ...notices(decision.warnings),
    h(
      "section.card.stack",
      h("div.actions", badge(decision.action), h("span", decision.reason)),
      scores.length &&
        h("div.scores", scores.map(([name, label]) => [h("span.muted", label), bar(decision.scores[name]), h("span", decision.scores[name].toFixed(2))])),
    ),
    decision.candidates.length && [
      h("h2", decision.action === "none" ? "Nearest answers, all too far" : "Stored answers"),
      h("ul.list", decision.candidates.map(candidate)),
    ],
    decision.facts.length && [h("h2", "Facts that it recalls"), h("ul.list", decision.facts.map((fact) => opener(fact, day(fact.at))))],
  ];
}

app.pages.Ask = async () => {
  const question = h("input", { required: true, placeholder: "How do I convert YAML to JSON?" });
  const result = h("div", { "aria-live": "polite" });
  const ask = async () => result.replaceChildren(h("div", ...verdict(await api("ask", { query: question.value }))));
  return [
    heading("Ask", "See what an agent would get for a question, and why. Nothing is counted or stored."),
    h("form.inline", { onsubmit: handling(ask) }, field("Question", question), h("button.primary", "Ask")),
    result,
  ];
};

function decisionRow(decision) {
  async function report() {
    await api("report_outcome", { memory_ids: [decision.memory.id], helpful: false, query: decision.query });
    await show();
    toast("That answer will not replay for this question again.");
  }
  const when = new Date(decision.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return h(
    "li.row.split",
    h(
      "div",
      h("span.text.cue", decision.query),
      decision.memory && h("span.text", `${decision.memory.query} → ${decision.memory.response}`),
      h("div.meta", badge(decision.action), h("span", when), h("span", decision.reason)),
    ),
    decision.wrong ? badge("Reported wrong", "failure") : decision.memory && writeButton("This was wrong", report),
  );
}

app.pages.Decisions = async () => {
  const nothing = app.overview.logs_decisions
    ? empty("No decisions yet", "They appear here when an agent calls resolve_memory.")
    : empty("The log is turned off", "WELLKEPT_DECISION_LOG is 0.");
  return [
    heading("Decisions", "What agents asked lately, and what they were told."),
    await paged("decisions", {}, h("ul.list"), decisionRow, nothing),
  ];
};
