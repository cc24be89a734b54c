// The queue of possible conflicts and duplicates.

function pairCard({ older, newer }, label, choices) {
  const side = (name, memory) => h("div", h("p.muted", `${name} · ${day(memory.at)}`), words(memory));
  const settle = ([text, kept, change]) =>
    writeButton(text, async () => {
      await api("update_memory", { memory_id: kept.id, ...change });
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
        ["Keep the newer", pair.newer, { replaces: pair.older.id }],
        ["Keep the older", pair.older, { replaces: pair.newer.id }],
        ["Both are true", pair.newer, { coexists_with: pair.older.id }],
      ]),
    ),
    ...duplicates.map((pair) =>
      pairCard(pair, badge("Duplicate", "tag"), [
        ["Merge", pair.newer, { replaces: pair.older.id, tags: [...new Set([...pair.newer.tags, ...pair.older.tags])] }],
        ["Keep both", pair.newer, { coexists_with: pair.older.id }],
      ]),
    ),
  ];
  return [
    heading("Review", "Pairs among the latest memories that may not both be wanted. What you set aside stays as history."),
    cards.length ? h("div.stack", cards) : empty("Nothing to review", "No conflicts or duplicates were found."),
  ];
};
