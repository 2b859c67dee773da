// Makes elements. A string among the children becomes a text node, never markup.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function onSubmit(id, handle) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

// Shows a hint or an Error in a note. The empty string hides it.
export function tell(note, what) {
  note.classList.toggle("error", what instanceof Error);
  note.textContent = what instanceof Error ? what.message[0].toUpperCase() + what.message.slice(1) : what;
}
