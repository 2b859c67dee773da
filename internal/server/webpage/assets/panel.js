// A card that shows the answer to its latest request. A new request cancels the one before, so a slow
// answer never replaces a newer one, and the server stops working on it.

import { call } from "./api.js";
import { byId, tell } from "./dom.js";

export class Panel {
  #card;
  #note;
  #empty;
  #latest = new AbortController();

  // empty removes the results.
  constructor(name, empty) {
    this.#card = byId(`${name}-card`);
    this.#note = byId(`${name}-note`);
    this.#empty = empty;
  }

  // Drops the results and any request, and shows a hint or an Error in their place.
  reset(what) {
    this.#latest.abort();
    this.#empty();
    this.#finish(what);
  }

  // show draws the answer, and may return a hint.
  async ask(route, body, show, waiting = "") {
    this.#latest.abort();
    const { signal } = (this.#latest = new AbortController());
    this.#card.setAttribute("aria-busy", "true");
    tell(this.#note, waiting);
    try {
      const answer = await call(route, body, signal);
      if (!signal.aborted) this.#finish(show(answer) ?? "");
    } catch (error) {
      if (!signal.aborted) this.reset(error);
    }
  }

  #finish(what) {
    this.#card.removeAttribute("aria-busy");
    tell(this.#note, what);
  }
}
