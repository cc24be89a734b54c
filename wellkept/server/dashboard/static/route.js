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
  history[step ? "pushState" : "replaceState"](null, "", written({ ...here(), ...changes }));
}

/** @param {Place} place */
const written = (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
