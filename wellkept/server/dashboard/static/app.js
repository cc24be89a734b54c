// Navigation, the workspace, the theme and the token.

const PAGES = ["Memories", "Review", "Ask", "Decisions", "Lessons", "Tools"];
const THEMES = ["auto", "light", "dark"];
let latestPage = 0;

async function show(afresh = false) {
  const turn = ++latestPage;
  const route = new URLSearchParams(location.hash.slice(1));
  const name = PAGES.find((page) => page.toLowerCase() === route.get("page")) ?? PAGES[0];
  const focused = document.activeElement?.dataset.id;
  let content;
  app.rowsShown = afresh ? 0 : document.querySelectorAll("main .list > li").length;
  app.workspace = route.get("workspace") ?? "";
  $("main").setAttribute("aria-busy", "true");
  try {
    const overview = await api("overview");
    if (turn !== latestPage) return;
    Object.assign(app, { overview, workspace: overview.workspace });
    showFrame(name);
    content = [...notices(overview.warnings), ...(await app.pages[name]())];
  } catch (error) {
    content = error.status === 401 ? signIn() : [empty("That did not work", error.message, h("a", { href: "#" }, "Start again"))];
  }
  if (turn !== latestPage) return;
  app.rowsShown = 0;
  const lostFocus = $("main").contains(document.activeElement);
  $("main").replaceChildren(...content);
  $("main").removeAttribute("aria-busy");
  document.title = `${name} · Wellkept`;
  if (lostFocus) ([...document.querySelectorAll("[data-id]")].find((row) => row.dataset.id === focused) ?? $("main")).focus();
}

function showFrame(current) {
  const address = (page, workspace) => `#${new URLSearchParams({ page: page.toLowerCase(), workspace })}`;
  for (const link of $("nav").children) {
    link.href = address(link.textContent, app.workspace);
    link.ariaCurrent = link.textContent === current ? "page" : null;
  }
  const options = app.overview.workspaces.map((value) => h("option", { value, selected: value === app.workspace }, value));
  $("#workspace").replaceChildren(...options);
  $("#workspace").onchange = ({ target }) => (location.hash = address(current, target.value));
}

function signIn() {
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const refused = sessionStorage.getItem("token") ? ["That token was refused."] : [];
  sessionStorage.removeItem("token");
  function submit() {
    sessionStorage.setItem("token", token.value.trim());
    return show();
  }
  return [
    heading("Sign in", "This server needs a token. It is kept in this tab only."),
    ...notices(refused),
    h("form.inline", { onsubmit: handling(submit) }, field("Token", token), h("button.primary", "Sign in")),
  ];
}

function setTheme(theme) {
  localStorage.setItem("theme", (document.documentElement.dataset.theme = theme));
  $("#theme").textContent = `Theme: ${theme}`;
}

$("nav").append(...PAGES.map((page) => h("a", { href: `#page=${page.toLowerCase()}` }, page)));
$("#theme").onclick = () => setTheme(THEMES[(THEMES.indexOf(localStorage.getItem("theme")) + 1) % THEMES.length]);
$("dialog").onclose = () => document.body.append($("#toast"));
addEventListener("hashchange", () => {
  $("dialog").close();
  show(true);
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea, select") && $("[type=search]")) {
    event.preventDefault();
    $("[type=search]").focus();
  }
});
if (location.hash.startsWith("#token=")) {
  sessionStorage.setItem("token", location.hash.slice("#token=".length));
  history.replaceState(null, "", location.pathname);
}
setTheme(localStorage.getItem("theme") ?? "auto");
show();
