// A small picture of a subject and its neighbours.

import { h, svg } from "./dom.js";
import { counted } from "./parts.js";
import { address } from "./route.js";

const ROW = 44; // Pixels, as in style.css.
const THICKEST = 6;

/**
 * The neighbours stand in two columns, so that their names never overlap. Only the lines are drawn, and the
 * names are ordinary links, which keep their size on a narrow screen.
 * @param {string} subject @param {Neighbour[]} neighbours
 */
export function linkPicture(subject, neighbours) {
  const [right, left] = [0, 1].map((side) => neighbours.filter((_, at) => at % 2 === side));
  const height = ROW * right.length;
  /** @param {Neighbour[]} side @param {number} outer Where the lines end: at 0 or at 100. */
  function lines(side, outer) {
    const paths = side.map((neighbour, at) => {
      const y = height / 2 + ROW * (at - (side.length - 1) / 2);
      const d = `M${100 - outer},${height / 2} C50,${height / 2} 50,${y} ${outer},${y}`;
      return svg("path", { d, "stroke-width": Math.min(THICKEST, 1.5 * neighbour.memory_ids.length) });
    });
    return svg("svg", { viewBox: `0 0 100 ${height}`, height, preserveAspectRatio: "none", "aria-hidden": "true" }, paths);
  }
  return h(
    "div",
    "card links",
    h("ul", "left", left.map(neighbourLink)),
    lines(left, 0),
    h("strong", { class: "chip", title: subject }, subject),
    lines(right, 100),
    h("ul", "", right.map(neighbourLink)),
  );
}

/** @param {Neighbour} neighbour */
function neighbourLink({ name, memory_ids }) {
  const title = `${name}: named with it in ${counted(memory_ids.length, "memory", "memories")}`;
  return h("li", "", h("a", { class: "chip", title, href: address("subjects", { subject: name }) }, name));
}
