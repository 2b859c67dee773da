// Draws KEPN's attention: a row for each synonym, and a column for each word of the paraphrase.

import { html } from "./dom.js";

const percent = (weight) => `${Math.round(100 * weight)}`;

function cell(weight) {
  const node = html("td", { class: weight > 0.55 ? "strong" : "" }, weight >= 0.005 ? percent(weight) : "");
  node.style.setProperty("--weight", `${percent(weight)}%`);
  return node;
}

export function heatMap({ source, synonyms, positions, output, weights }) {
  if (synonyms.length === 0) return html("p", { class: "note" }, "The model knows no synonym of any word of this sentence.");
  const order = [...synonyms.keys()].sort((a, b) => positions[a] - positions[b]);
  const row = (j) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, html("small", {}, `${source[positions[j]]} → `), synonyms[j]),
      ...weights.map((column) => cell(column[j])),
    );
  const table = html(
    "table",
    {},
    html("caption", {}, "Attention on synonyms, in per cent"),
    html("thead", {}, html("tr", {}, html("td", {}), ...output.map((word) => html("th", { scope: "col" }, word)))),
    html("tbody", {}, ...order.map(row)),
  );
  // It may be wider than the screen, so the keyboard must be able to scroll it.
  return html("div", { class: "heat", tabindex: "0", role: "region", "aria-label": "Attention on the synonyms" }, table);
}
