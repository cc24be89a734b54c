// What the pages share with the frame around them. app.js sets all of it before it draws a page.

export const state = {
  overview: /** @type {Overview} */ ({}),
  /** The overview as of this page. In a large store it takes a moment, so a page does not wait for it. */
  freshOverview: /** @type {Promise<Overview>} */ (new Promise(() => {})),
  /** Draw the page again after a change. */
  refresh: async () => {},
  /** Drop the token, and ask for another. @type {(why: string) => void} */
  signOut: () => {},
  /** How many rows the page had before that, so that the reader stays where they were. */
  rowsShown: 0,
};
