// The card that lists the nearest exemplars.

import { byId, html, onSubmit } from "./dom.js";
import { markedKey } from "./key.js";
import { Panel } from "./panel.js";

const step = 8;
const list = byId("exemplars");
let sentence = "";
let k = step;
let limit = 0; // of k; 0 without an index

const panel = new Panel("exemplar", () => {
  list.replaceChildren();
  byId("more").hidden = true;
});

function row(result, query) {
  const radio = html("input", { type: "radio", name: "exemplar", value: result.sentence });
  radio.checked = result.sentence === byId("exemplar").value;
  const distance = html("span", { class: "number", title: "Distance" }, result.distance.toFixed(3));
  return html("label", {}, radio, html("span", { class: "text", dir: "auto" }, result.sentence), distance, markedKey(result.key, query));
}

function search(count) {
  if (!sentence || !limit) return;
  k = Math.min(count, limit);
  const match = byId("match").value.trim();
  panel.ask("exemplars", { sentence, k, by: byId("by").value, match: match || undefined }, ({ key, results }) => {
    const focused = document.activeElement;
    list.replaceChildren(...results.map((result) => row(result, key)));
    byId("more").hidden = results.length < k || k === limit;
    // The button may have gone, and the focus must not go with it.
    if (focused === byId("more") && focused.hidden) list.lastChild?.firstChild.focus();
    if (results.length > 0) return "";
    return match ? "No eligible sentence of the index has these words." : "No sentence of the index is eligible.";
  });
}

onSubmit("exemplar-form", () => search(step));
byId("by").addEventListener("change", () => search(step));
byId("more").addEventListener("click", () => search(k + step));
byId("exemplar").addEventListener("input", (event) => {
  for (const radio of list.querySelectorAll("input")) radio.checked = radio.value === event.target.value;
});

export function configure(info) {
  limit = info.index ? info.limits.k : 0;
  byId("exemplar-form").hidden = !info.index;
  // An index without trees is searched by tags, whatever is asked.
  if (info.index?.truncated_keys === 0) Object.assign(byId("by"), { value: "pos", disabled: true });
  if (!info.index) panel.reset("This server has no index. To browse exemplars, start it with a folder that “phrasemill prepare” or “phrasemill index” wrote.");
}

export function setSentence(text) {
  sentence = text;
  search(step);
}

export function onPick(handle) {
  list.addEventListener("change", (event) => handle(event.target.value));
}
