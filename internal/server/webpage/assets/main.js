// Finds out what the server has, and joins the cards.

import { call, events, setToken } from "./api.js";
import { byId, onSubmit, tell } from "./dom.js";
import * as exemplars from "./exemplars.js";
import * as paraphrase from "./paraphrase.js";
import { offer } from "./tree.js";

const main = document.querySelector("main");

function summary({ index, model }) {
  const conditions = model && [model.keywords, model.syntax].filter(Boolean).join(", ");
  return [
    index ? `${index.sentences.toLocaleString("en")} sentences` : "no index",
    model ? `${model.architecture} model${conditions && ` (${conditions})`}` : "no model",
  ].join(" · ");
}

async function start() {
  try {
    const info = await call("info");
    byId("served").textContent = summary(info);
    tell(byId("server-note"), info.index?.refused ? new Error(`an older build is in use, because ${info.index.refused}`) : "");
    exemplars.configure(info);
    paraphrase.configure(info);
    byId("token-form").hidden = true;
    main.hidden = false;
    byId("sentence").focus();
  } catch (error) {
    if (error.status !== 401) tell(byId("server-note"), error);
  }
}

events.addEventListener("unauthorized", (event) => {
  main.hidden = true;
  byId("token-form").hidden = false;
  tell(byId("token-note"), event.detail);
  byId("token").focus();
  byId("token").select();
});

onSubmit("token-form", () => {
  setToken(byId("token").value.trim());
  start();
});

onSubmit("sentence-form", () => {
  const field = byId("sentence");
  field.value = field.value.trim() || field.placeholder;
  offer("sentence", field.value);
  exemplars.setSentence(field.value);
  paraphrase.setSentence(field.value);
});

exemplars.onPick(paraphrase.setExemplar);
start();
