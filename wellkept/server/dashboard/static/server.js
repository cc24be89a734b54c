// Calling the server.

import { here } from "./route.js";
import { state } from "./state.js";

export class Refusal extends Error {
  status = 0;
}

/** @param {unknown} error */
export const isOutOfDate = (error) => error instanceof Refusal && error.status === 409;

export const currentToken = () => sessionStorage.getItem("token") ?? localStorage.getItem("token");

export function dropToken() {
  (sessionStorage.getItem("token") ? sessionStorage : localStorage).removeItem("token");
}

/** The token of `wellkept ui` ends with its server, so all tabs may share it. Any other stays in this tab.
 * @param {string} token */
export function keepToken(token) {
  sessionStorage.removeItem("token");
  (token.startsWith("ui_") ? localStorage : sessionStorage).setItem("token", token);
}

/** @param {string} name @param {Arguments} body */
export async function post(name, body) {
  const token = currentToken();
  // A header cannot carry it, and fetch would fail as if the server were down.
  if (/[^ -~]/.test(token ?? "")) throw refused(token, "That token has a character that no token has. Copy it again.");
  const response = await fetch(new URL(`../${name}`, import.meta.url), {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token ? { Authorization: `Bearer ${token}` } : {}) },
    body: JSON.stringify({ workspace: here().workspace, ...body }),
  }).catch(() => {
    throw new Error("The server cannot be reached. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) throw refused(token, token ? "That token was refused." : "");
  const reason = (await response.json().catch(() => ({}))).error ?? `The server answered ${response.status}.`;
  throw Object.assign(new Refusal(reason), { status: response.status });
}

/** Whichever call is refused, the frame shows Sign in. @param {string | null} token @param {string} why */
function refused(token, why) {
  if (token === currentToken()) state.signOut(why);
  return Object.assign(new Refusal(why), { status: 401 });
}

/** @template {keyof Views} Name @param {Name} name @param {Arguments} [body] @returns {Promise<Views[Name]>} */
export const api = async (name, body = {}) => (await post(name, body)).json();

/** The chosen project, as an argument. Without the star, the server's own default project would apply. */
export const inProject = () => ({ project: here().project || "*" });
