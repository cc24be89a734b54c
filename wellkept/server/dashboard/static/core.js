"use strict";
// Building elements and calling the server. Strings only ever become text nodes.

const app = { workspace: "", overview: null, pages: {}, rowsShown: 0 };
const $ = (selector) => document.querySelector(selector);

/** h("p.muted", {title: "…", onclick}, ...children). Children that are false or empty are left out. */
function h(description, ...rest) {
  const [tag, ...classes] = description.split(".");
  const element = ["svg", "rect", "polyline"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...rest.flat(2).filter(Boolean));
  return element;
}

async function post(name, body) {
  const token = sessionStorage.getItem("token");
  const base = location.pathname.replace(/(ui\/?)?$/, "ui/");
  const response = await fetch(base + name, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ workspace: app.workspace, ...body }),
  }).catch(() => {
    throw new Error("The server cannot be reached. Is it still running?");
  });
  if (response.ok) return response;
  const reason = (await response.json().catch(() => ({}))).error ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(reason), { status: response.status });
}

const api = async (name, body) => (await post(name, body)).json();

function toast(message) {
  ($("dialog[open]") ?? document.body).append($("#toast"));
  $("#toast").textContent = message;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => ($("#toast").textContent = ""), 4000 + 40 * message.length);
}

/** An event handler that reports its failure, and ignores a second press while it works. */
function handling(work) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    await Promise.resolve(work(event)).catch((error) => toast(error.message));
    busy = false;
  };
}

const button = (label, work, style = "") => h(`button${style}`, { type: "button", onclick: handling(work) }, label);
const writeButton = (...given) => !app.overview.read_only && button(...given);
const badge = (text, tone = text) => h(`span.badge.${tone}`, text);
const field = (label, control) => h("label", h("span", label), control);
const empty = (title, ...lines) => h("div.empty", h("h2", title), lines.map((line) => h("p", line)));
const notices = (warnings) => warnings.map((warning) => h("p.notice", warning));
const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
const words = (memory) => [
  memory.query && h("span.text.cue", memory.query),
  h("span.text", memory.response ?? memory.content),
];

function heading(title, subtitle, ...actions) {
  return h("div.heading", h("div", h("h1", title), h("p.muted", subtitle)), h("div.actions", actions));
}

function bar(share) {
  const filled = h("span");
  filled.style.width = `${100 * Math.min(1, Math.max(0, share))}%`;
  return h("span.bar", { "aria-hidden": "true" }, filled);
}

/** A list that loads one page, and the next on request. After an action it is as long as it was. */
async function paged(view, body, list, row, nothing) {
  const more = button("Show more", async () => {
    const first = list.children.length;
    await load();
    list.children[first]?.querySelector("button")?.focus();
  }, ".more");
  async function load() {
    const reply = await api(view, { ...body, offset: list.children.length });
    list.append(...reply.memories.map(row));
    more.hidden = !reply.more;
    return reply;
  }
  const wanted = app.rowsShown;
  const first = await load();
  while (!more.hidden && list.children.length < wanted) await load();
  return h("div", notices(first.warnings ?? []), first.memories.length ? [list, more] : nothing);
}
