// The card that draws the tree of the sentence, of the exemplar or of the best paraphrase.

import { byId } from "./dom.js";
import { drawTree } from "./draw.js";
import { Panel } from "./panel.js";

const texts = {};
const choices = byId("tree-choice");
const choice = (whose) => choices.querySelector(`[value="${whose}"]`);

const panel = new Panel("tree", () => {
  byId("tree").hidden = true;
  byId("tree-key").textContent = "";
});

// Chinese has tags alone unless the server has a parser for it. The words come from the tokens.
const flatTree = (pos) => `(ROOT ${pos.split(" ").map((tag) => `(${tag} _)`).join(" ")})`;

function draw(whose) {
  choice(whose).checked = true;
  panel.ask("parse", { sentence: texts[whose] }, ({ tree, tokens, pos, truncated }) => {
    byId("tree").replaceChildren(drawTree(tree ?? flatTree(pos), tokens));
    byId("tree").hidden = false;
    byId("tree-key").textContent = truncated ?? pos;
  });
}

choices.addEventListener("change", (event) => draw(event.target.value));

// Gives the text of "sentence", "exemplar" or "paraphrase". The empty string takes it away.
export function offer(whose, text) {
  texts[whose] = text;
  choice(whose).disabled = !text;
  if (whose === "sentence" || (choice(whose).checked && text)) draw(whose);
  else if (choice(whose).checked) draw("sentence");
}
