// Tools, with their guidelines and plots.

import { button, field, filter, searchBox } from "./controls.js";
import { openMemory } from "./detail.js";
import { h, svg } from "./dom.js";
import { paged, results } from "./lists.js";
import { counted, empty, heading, plot, projectBadge } from "./parts.js";
import { here } from "./route.js";
import { api, inProject } from "./server.js";

const WINDOW = 10; // Calls, over which success is averaged.
const FEWEST_PLOTTED = 3;
const FEWEST_BARS = 12;

export async function toolsPage() {
  const { element, search } = results(() => {
    const wanted = { ...inProject(), query: here().query };
    return paged((offset) => api("tools", { ...wanted, offset }), toolCard, nothing, "stack");
  });
  await search();
  return [
    heading("Tools", "Each tool's guideline, from its last 200 calls. The most used come first."),
    h("div", { class: "inline", role: "search" }, field("Search", filter("query", searchBox("A tool or an error. Press /"), search))),
    element,
  ];
}

function nothing() {
  if (here().query) return empty("No tool matches");
  return empty("No tool calls yet", ["Agents report them with record_tool_calls, or through ", h("code", "", "wellkept install --hooks"), "."]);
}

/** @param {Card & {calls: Call[]}} tool */
function toolCard(tool) {
  return h(
    "li",
    "card stack",
    h("div", "split", h("h2", "text flush", tool.query), projectBadge(tool), button("Details", () => openMemory(tool.id), "small")),
    h("p", "text", tool.response.replace(`${tool.query}: `, "")),
    tool.calls.length >= FEWEST_PLOTTED && h("div", "pair", successPlot(tool.calls), timePlot(tool.calls)),
  );
}

/** @param {Call[]} calls */
function successPlot(calls) {
  const rates = calls.map((_, at) => {
    const recent = calls.slice(Math.max(0, at + 1 - WINDOW), at + 1);
    return (100 * recent.filter((call) => call.success).length) / recent.length;
  });
  const points = [rates[0], ...rates].map((rate, at) => `${at},${100 - rate}`).join(" ");
  const caption = `Success over ${WINDOW} calls, now ${Math.round(rates[rates.length - 1])}%`;
  return plot(caption, calls.length, svg("polyline", { points }));
}

/** @param {Call[]} calls */
function timePlot(calls) {
  const times = calls.map((call) => call.seconds ?? 0);
  const sorted = times.filter(Boolean).sort((a, b) => a - b);
  if (!sorted.length) return null;
  // The scale follows the usual calls. A much slower one is cut off and marked, or it would flatten the rest.
  const slowest = sorted[sorted.length - 1];
  const top = Math.min(slowest, 2 * sorted[Math.floor(0.9 * (sorted.length - 1))]);
  const bars = calls.map((call, at) => {
    const height = 100 * Math.min(1, times[at] / top);
    const style = [!call.success && "failed", times[at] > top && "cut"].filter(Boolean).join(" ");
    return svg("rect", { class: style, x: at + 0.1, width: 0.8, y: 103 - height, height }, svg("title", "", inSeconds(times[at])));
  });
  const cut = times.filter((time) => time > top).length;
  const caption = [
    `Time of each call, up to ${inSeconds(top)}.`,
    cut && `Cut off: ${counted(cut, "slower call")}, up to ${inSeconds(slowest)}.`,
    calls.some((call) => !call.success) && "Failures are red.",
  ];
  return plot(caption.filter(Boolean).join(" "), Math.max(calls.length, FEWEST_BARS), bars);
}

/** @param {number} seconds */
const inSeconds = (seconds) => `${Number(seconds.toPrecision(3))} s`;
