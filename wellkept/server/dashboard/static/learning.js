// Lessons with their utility, and tools with their plots.

function lessonRow(memory) {
  const { outcome, support, frequency, utility } = memory.lesson;
  return memoryRow(
    memory,
    badge(outcome === "failure" ? "warning" : outcome, outcome),
    frequency && bar(utility / frequency),
    h("span", frequency ? `helped ${utility} of ${frequency}` : "not rated yet"),
    support > 1 && h("span", `seen ${support} times`),
  );
}

app.pages.Lessons = async () => {
  const nothing = empty("No lessons yet", "They appear here when an agent calls record_task_trajectory.");
  return [
    heading("Lessons", "What earlier runs taught, and how often it has helped."),
    await paged("memories", { kind: "task", state: "active" }, h("ul.list"), lessonRow, nothing),
  ];
};

function plot(caption, width, marks) {
  const frame = { viewBox: `0 -3 ${width} 106`, preserveAspectRatio: "none", role: "img", "aria-label": caption };
  return h("div", h("p.muted", caption), h("svg.plot", frame, marks));
}

function successPlot(calls) {
  const rates = calls.map((_, at) => {
    const recent = calls.slice(Math.max(0, at - 9), at + 1);
    return (100 * recent.filter((call) => call.success).length) / recent.length;
  });
  const points = [rates[0], ...rates].map((rate, at) => `${at},${100 - rate}`).join(" ");
  return plot(`Success over 10 calls, now ${Math.round(rates.at(-1))}%`, calls.length, [h("polyline", { points })]);
}

function timePlot(calls) {
  const worst = Math.max(...calls.map((call) => call.seconds ?? 0));
  if (!worst) return h("div", h("p.muted", "No times were recorded."));
  const bars = calls.map((call, at) => {
    const height = (100 * (call.seconds ?? 0)) / worst;
    return h(call.success ? "rect" : "rect.failed", { x: at + 0.1, width: 0.8, y: 103 - height, height });
  });
  return plot(`Time of each call, up to ${+worst.toPrecision(3)} s. Failures in red`, Math.max(calls.length, 12), bars);
}

function toolCard(tool) {
  return h(
    "section.card.stack",
    h("div.split", h("h3.text", tool.query), button("Details", () => openMemory(tool.id))),
    h("p.text", tool.response),
    tool.calls.length && h("div.pair", successPlot(tool.calls), timePlot(tool.calls)),
  );
}

app.pages.Tools = async () => {
  const nothing = empty("No tool calls yet", ["Agents report them with record_tool_calls, or through ", h("code", "wellkept install --hooks"), "."]);
  return [
    heading("Tools", "Each tool's guideline, from its last 200 calls."),
    await paged("tools", {}, h("div.stack"), toolCard, nothing),
  ];
};
