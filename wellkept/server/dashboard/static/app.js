// The frame around the pages: navigation, the workspace and the project, the theme and the token.

import { activityPage } from "./activity.js";
import { askPage } from "./ask.js";
import { closeUnlessTyping, dialog, field, handling } from "./controls.js";
import { conversationsPage } from "./conversations.js";
import { decisionsPage } from "./decisions.js";
import { openMemory } from "./detail.js";
import { $, fill, h } from "./dom.js";
import { keepFocus, onKey } from "./keyboard.js";
import { memoriesPage } from "./memories.js";
import { empty, heading, notices } from "./parts.js";
import { projectPage } from "./project.js";
import { reviewPage } from "./review.js";
import { address, here, leaveMemory, withoutMemory } from "./route.js";
import { api, currentToken, dropToken, inProject, keepToken } from "./server.js";
import { state } from "./state.js";
import { subjectsPage } from "./subjects.js";
import { clearToast, keepToastInReach, messageOf, report } from "./toast.js";
import { toolsPage } from "./tools.js";

const PAGES = Object.entries({
  Memories: memoriesPage,
  Project: projectPage,
  Conversations: conversationsPage,
  Subjects: subjectsPage,
  Review: reviewPage,
  Ask: askPage,
  Activity: activityPage,
  Decisions: decisionsPage,
  Tools: toolsPage,
}).map(([title, draw]) => ({ name: title.toLowerCase(), title, draw, link: h("a", "", title) }));
const THEMES = ["auto", "light", "dark"];

let latestTurn = 0;
/** The workspace, as the address names it, that `state.overview` is of. @type {string | null} */
let overviewOf = null;

const currentPage = () => PAGES.find(({ name }) => name === here().page) ?? PAGES[0];

async function show() {
  const turn = ++latestTurn;
  const page = currentPage();
  /** @type {Child} */
  let content;
  $("main").ariaBusy = "true";
  showLinks();
  try {
    await loadOverview(turn);
    if (turn !== latestTurn) return;
    content = [notices(state.overview.warnings), await page.draw()];
  } catch (error) {
    content = failure(error);
  }
  if (turn !== latestTurn) return;
  const restoreFocus = keepFocus();
  fill($("main"), content);
  restoreFocus();
  $("main").ariaBusy = null;
  state.rowsShown = 0;
  document.title = `${document.querySelector("main h1")?.textContent ?? page.title} · Wellkept`;
}

/** Only a workspace's first page waits for it. @param {number} turn */
async function loadOverview(turn) {
  const workspace = here().workspace ?? "";
  const loading = api("overview", inProject()).then((overview) => {
    if (turn === latestTurn) {
      [state.overview, overviewOf] = [overview, workspace];
      showSwitches();
    }
    return overview;
  });
  state.freshOverview = loading.catch(() => state.overview); // The page's own call reports the failure.
  if (workspace !== overviewOf) await loading;
}

function showLinks() {
  for (const page of PAGES) {
    page.link.href = address(page.name);
    page.link.ariaCurrent = page === currentPage() ? "page" : null;
  }
}

function showSwitches() {
  const { workspace, workspaces, projects } = state.overview;
  const project = here().project ?? "";
  const names = new Set(["", ...projects, project]);
  fill($("#workspace"), workspaces.map((name) => new Option(name, name, false, name === workspace)));
  fill($("#project"), [...names].map((name) => new Option(name || "All projects", name, false, name === project)));
  $(".switches").hidden = false;
  $("#sign-out").hidden = !currentToken();
}

/** @param {unknown} error */
function failure(error) {
  const again = h("a", { href: location.pathname }, "Start again");
  return empty("That did not work", messageOf(error), again);
}

/** @param {string} why */
function signOut(why) {
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  function submit() {
    keepToken(token.value.trim());
    return arrive();
  }
  dropToken();
  ++latestTurn; // No page that is still loading may take this one's place.
  overviewOf = null;
  dialog("question").close();
  dialog("panel").close();
  clearToast();
  $(".switches").hidden = $("#sign-out").hidden = true;
  $("main").ariaBusy = null;
  fill(
    $("main"),
    heading("Sign in", "Open the link that `wellkept ui` printed, or give a token, which is kept in this tab only."),
    notices(why ? [why] : []),
    h("form", { class: "inline", onsubmit: handling(submit) }, field("Token", token), h("button", "primary", "Sign in")),
  );
}

async function arrive() {
  if (location.hash.startsWith("#token=")) {
    const [token, ...place] = location.hash.slice("#token=".length).split("&");
    keepToken(token);
    history.replaceState(null, "", location.pathname + (place.length ? `#${place.join("&")}` : ""));
  }
  const { memory } = here();
  dialog("question").close();
  dialog("panel").close();
  clearToast(); // Its Undo may belong to another workspace.
  state.rowsShown = 0;
  await show();
  scrollTo(0, 0);
  document.querySelector("main .turn[aria-current]")?.scrollIntoView({ block: "center" });
  if (memory && overviewOf !== null) await openMemory(memory).catch(report);
}

/** @param {string} theme */
function setTheme(theme) {
  localStorage.setItem("theme", (document.documentElement.dataset.theme = theme));
  $("#theme").textContent = `Theme: ${theme}`;
}

/** @param {Event} event */
const chosen = (event) => /** @type {HTMLSelectElement} */ (event.target).value;

state.refresh = () => {
  state.rowsShown = document.querySelectorAll("main .paged > li").length;
  return show();
};
fill($("nav"), PAGES.map(({ link }) => link));
$("#skip").onclick = () => $("main").focus();
$("#workspace").onchange = (event) => (location.hash = address(currentPage().name, { workspace: chosen(event), project: "" }));
$("#project").onchange = (event) =>
  (location.hash = address(currentPage().name, { ...here(), project: chosen(event), conversation: "", at: "" }));
$("#theme").onclick = () => setTheme(THEMES[(THEMES.indexOf(localStorage.getItem("theme") ?? "") + 1) % THEMES.length]);
dialog("question").onclose = keepToastInReach;
dialog("panel").onclose = () => {
  if (!dialog("panel").open) leaveMemory();
  keepToastInReach();
};
dialog("panel").addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  closeUnlessTyping();
});
$("#sign-out").onclick = () => state.signOut("");
state.signOut = signOut;
addEventListener("hashchange", ({ oldURL, newURL }) => {
  if (withoutMemory(oldURL) !== withoutMemory(newURL)) return arrive();
  return here().memory ? openMemory(here().memory).catch(report) : dialog("panel").close();
});
addEventListener("keydown", onKey);
setTheme(localStorage.getItem("theme") ?? "auto");
arrive();
