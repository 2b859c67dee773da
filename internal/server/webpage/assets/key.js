// Shows a key with the tokens marked that it does not share with the query's, and the places where it lacks some.

import { html } from "./dom.js";

const tokensOf = (key) => key.match(/ ?(?:\([^ ()]*|\)|[^ ()]+)/g) ?? [];
const gap = () => html("mark", { class: "gap", title: "The sentence has more here" });

export function markedKey(key, query) {
  const own = tokensOf(key);
  const other = tokensOf(query).map((token) => token.trim());
  // shared[i][j] is the length of the longest common subsequence of own from i and other from j.
  const shared = Array.from({ length: own.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = own.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) {
      shared[i][j] = own[i].trim() === other[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  let j = 0;
  let replaced = false;
  const parts = own.flatMap((token, i) => {
    const bare = token.trim();
    const from = j;
    while (j < other.length && bare !== other[j] && shared[i][j + 1] > shared[i + 1][j]) j++;
    const lacks = j > from && !replaced;
    if ((replaced = bare !== other[j])) return [token.slice(0, -bare.length), html("mark", {}, bare)];
    j++;
    return lacks ? [gap(), token] : token;
  });
  if (j < other.length && !replaced) parts.push(gap());
  return html("code", { class: "key", "aria-hidden": "true" }, ...parts);
}
