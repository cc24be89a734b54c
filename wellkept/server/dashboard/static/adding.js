// The form for a new memory.

import { change } from "./changes.js";
import { choice, field, handling, openDialog, tagsIn } from "./controls.js";
import { h } from "./dom.js";
import { here } from "./route.js";
import { api, inProject } from "./server.js";

export function openNewMemory() {
  const { project } = here();
  const kind = choice({
    project: project ? `A note on ${project}` : "A note for every project",
    personal: "A fact about me",
    answer: project ? `An answer in ${project}` : "An answer to a question",
  });
  kind.value = project ? "project" : "personal";
  const query = h("textarea", { required: true });
  const response = h("textarea", { required: true, class: "tall", placeholder: "One statement that stands alone" });
  const tags = h("input", { placeholder: "With commas between them" });
  const pinned = h("input", { type: "checkbox" });
  const question = field("Question", query);
  const pin = h("label", "tick", pinned, "Pin it, so that it opens every conversation");
  function fitTheKind() {
    pin.hidden = kind.value === "answer";
    question.hidden = query.disabled = !pin.hidden;
  }
  function add() {
    const texts = { query: query.value, response: response.value, tags: tagsIn(tags.value) };
    const request = api("add", { ...inProject(), ...texts, kind: kind.value, pinned: pinned.checked || null });
    return change(request, ({ is_new }) => (is_new ? "Added." : "That was stored already, so nothing was added."));
  }
  kind.addEventListener("input", fitTheKind);
  fitTheKind();
  const fields = [field("Kind", kind), question, field("Text", response), field("Tags", tags), pin];
  const actions = h("div", "actions", h("button", "primary", "Add"));
  openDialog("panel", "New memory", h("form", { class: "stack", onsubmit: handling(add) }, fields, actions));
  response.focus();
}
