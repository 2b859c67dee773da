// The card that asks the model for paraphrases.

import { byId, html, onSubmit } from "./dom.js";
import { heatMap } from "./heatmap.js";
import { Panel } from "./panel.js";
import { offer } from "./tree.js";

let info = {};
let source = "";

const panel = new Panel("paraphrase", () => {
  byId("paraphrases").replaceChildren();
  offer("paraphrase", "");
});

function marked(text, keywords) {
  const wanted = new Set(keywords.flatMap((phrase) => phrase.toLowerCase().split(/\s+/)));
  return text.split(/([\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*)/u).map((part) => (wanted.has(part.toLowerCase()) ? html("mark", {}, part) : part));
}

// Says what the server chose where the request left it open.
function item({ text, score, exemplar, keywords = [], truncated, attention }, request) {
  const remarks = [
    exemplar && !request.exemplar && `in the shape of “${exemplar}”`,
    keywords.length > 0 && !request.keywords && `with ${keywords.join(", ")}`,
    truncated && "cut off at the limit on length",
  ].filter(Boolean);
  return html(
    "li",
    {},
    html("span", { class: "text", dir: "auto" }, ...marked(text, keywords)),
    html("span", { class: "number", title: "Score: higher is likelier" }, score.toFixed(2)),
    html("small", {}, remarks.join("; ")),
    attention ? heatMap(attention) : "",
  );
}

function paraphrase() {
  if (!source) return panel.reset("Explore a sentence first.");
  const exemplar = info.model.syntax ? byId("exemplar").value.trim() : "";
  if (!exemplar && info.model.needs_exemplar && !info.index) return panel.reset("This model needs an exemplar: type a sentence of the shape that you want.");
  if (exemplar) offer("exemplar", exemplar);
  const keywords = byId("keywords").value.split(/[,，、]/).map((word) => word.trim()).filter(Boolean);
  const request = { source, exemplar: exemplar || undefined, n: Number(byId("count").value), attention: info.model.synonyms || undefined };
  if (keywords.length > 0) Object.assign(request, { keywords, force_keywords: byId("force").checked });
  const show = ({ paraphrases, unknown }) => {
    byId("paraphrases").replaceChildren(...paraphrases.map((p) => item(p, request)));
    offer("paraphrase", paraphrases[0].text);
    return unknown ? `The model's vocabulary lacks ${unknown.join(" ")}` : "";
  };
  panel.ask("paraphrases", request, show, "Writing…");
}

onSubmit("paraphrase-form", paraphrase);

export function configure(served) {
  info = served;
  byId("paraphrase-form").hidden = !info.model;
  if (!info.model) return panel.reset("This server has no model. To see paraphrases, start it with --model.");
  byId("exemplar-label").hidden = !info.model.syntax;
  if (!info.index) byId("exemplar").placeholder = "type an exemplar";
  // A model that did not learn from keywords takes them only by force.
  byId("force").checked = byId("force").disabled = !info.model.keywords;
}

export function setSentence(text) {
  source = text;
  if (!info.model) return;
  if (!info.model.syntax) panel.reset("This model takes no exemplar. Press Paraphrase.");
  else panel.reset(info.index ? "Pick an exemplar, or press Paraphrase." : "Type an exemplar, and press Paraphrase.");
}

export function setExemplar(text) {
  byId("exemplar").value = text;
  if (info.model?.syntax) paraphrase();
  else offer("exemplar", text);
}
