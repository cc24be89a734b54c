// The address holds the page and all of its filters, so reloading, Back and bookmarks keep them.

/** @returns {Place} */
export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** A page's address, in the present workspace and project. @param {string} page @param {Place} [more] */
export function address(page, more = {}) {
  const { workspace, project } = here();
  return written({ page, workspace, project, ...more });
}

/** Note a change that the page has made to itself. With `step`, Back undoes it. @param {Place} changes */
export function keepInAddress(changes, step = false) {
  history[step && !history.state?.isSpare ? "pushState" : "replaceState"](null, "", written({ ...here(), ...changes }));
}

/** The step that opened it is used again for the next, so that Back does not pass through each that was closed. */
export function leaveMemory() {
  if (here().memory) history.replaceState({ isSpare: true }, "", written({ ...here(), memory: "" }));
}

/** @param {string} url */
export const withoutMemory = (url) =>
  written({ ...Object.fromEntries(new URLSearchParams(new URL(url).hash.slice(1))), memory: "" });

/** @param {Place} place */
const written = (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
