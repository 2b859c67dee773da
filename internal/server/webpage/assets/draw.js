// Draws a tree in Penn brackets, with the words on one line at the foot.

import { svg } from "./dom.js";

const level = 33; // pixels from a node to its children
const gap = 14; // the least between two labels
const top = 12;
const smallest = 0.7; // the scale below which a wide tree scrolls, to stay legible

// Reads brackets as the server writes them: only a plain space separates.
function read(brackets) {
  const open = [{ children: [] }];
  for (const [token] of brackets.matchAll(/\([^ ()]*|\)|[^ ()]+/g)) {
    if (token === ")") {
      const node = open.pop();
      open.at(-1).children.push(node);
    } else if (token[0] === "(") {
      open.push({ label: token.slice(1), children: [] });
    } else {
      open.at(-1).leaf = true;
    }
  }
  return open[0].children[0];
}

const ruler = document.createElement("canvas").getContext("2d");

// The font is the weight and size that style.css gives the text.
function widthOf(text, font) {
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

// Gives each leaf its word, and each node its width and its height in levels.
function measure(node, words) {
  if (node.leaf) node.word = words.next().value;
  for (const child of node.children) measure(child, words);
  node.own = node.leaf ? Math.max(widthOf(node.word, "500 15px"), widthOf(node.label, "11px")) : widthOf(node.label, "700 12px") + 12;
  node.below = node.children.reduce((sum, child) => sum + child.width, 0);
  node.width = Math.max(node.own + gap, node.below);
  node.height = 1 + Math.max(0, ...node.children.map((child) => child.height));
}

// Adds the shapes of a node and all below it, and returns the x of its middle.
function place(node, left, y, foot, shapes) {
  if (node.leaf) {
    const x = left + node.width / 2;
    shapes.push(
      svg("path", { class: "stem", d: `M${x} ${y + 10}V${foot - 11}` }),
      svg("text", { class: "tag", x, y }, node.label),
      svg("text", { class: "word", x, y: foot }, node.word),
    );
    return x;
  }
  let next = left + (node.width - node.below) / 2;
  const below = node.children.map((child) => place(child, (next += child.width) - child.width, y + level, foot, shapes));
  const x = (below[0] + below.at(-1)) / 2;
  shapes.push(
    svg("path", { d: below.map((to) => `M${x} ${y + 10}L${to} ${y + level - 10}`).join("") }),
    svg("rect", { x: x - node.own / 2, y: y - 10, width: node.own, height: 20, rx: 6 }),
    svg("text", { class: "phrase", x, y }, node.label),
  );
  return x;
}

// The words come apart from the brackets, which spell "(" as -LRB-.
export function drawTree(brackets, words) {
  let root = read(brackets);
  if (root.children.length === 1) [root] = root.children;
  measure(root, words.values());
  const foot = top + root.height * level - 4;
  const shapes = [];
  place(root, 0, top, foot, shapes);
  const width = Math.ceil(root.width);
  const drawing = svg("svg", { width, viewBox: `0 0 ${width} ${foot + 14}`, role: "img", "aria-label": brackets }, ...shapes);
  drawing.style.minWidth = `${smallest * width}px`;
  return drawing;
}
