// The queue of possible conflicts and duplicates.

function pairCard({ older, newer }, label, choices) {
  const side = (name, memory) => h("div", h("p.muted", `${name} · ${day(memory.at)}`), words(memory));
  const settle = ([text, action, body]) =>
    writeButton(text, async () => {
      await api(action, body);
      await show();
      toast("Settled.");
    });
  return h(
    "section.card.stack",
    h("div", label),
    h("div.pair", side("Older", older), side("Newer", newer)),
    h("div.actions", choices.map(settle)),
  );
}

app.pages.Review = async () => {
  const { conflicts, duplicates } = await api("review");
  const cards = [
    ...conflicts.map((pair) =>
      pairCard(pair, pair.likely_change ? badge("Likely change", "likely") : badge("Possible conflict", "answer"), [
        ["Keep the newer", "update_memory", { memory_id: pair.newer.id, replaces: pair.older.id }],
        ["Keep the older", "update_memory", { memory_id: pair.older.id, replaces: pair.newer.id }],
        ["Both are true", "update_memory", { memory_id: pair.newer.id, coexists_with: pair.older.id }],
      ]),
    ),
    ...duplicates.map((pair) =>
      pairCard(pair, badge("Duplicate", "tag"), [
        ["Merge", "merge", { memory_ids: [pair.newer.id, pair.older.id] }],
        ["Keep both", "update_memory", { memory_id: pair.newer.id, coexists_with: pair.older.id }],
      ]),
    ),
  ];
  return [
    heading("Review", "Pairs among the latest memories that may not both be wanted. What you set aside stays as history."),
    cards.length ? h("div.stack", cards) : empty("Nothing to review", "No conflicts or duplicates were found."),
  ];
};
