// Makes elements. A string among the children becomes a text node, and this is the only way that
// users' text and tokens reach the page, so they are never read as markup.

function fill(element, attributes, children) {
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  if (children.length > 0) element.append(...children);
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function makeButton(attributes, onClick, ...children) {
  const button = html("button", { type: "button", ...attributes }, ...children);
  button.addEventListener("click", onClick);
  return button;
}

export function byId(id) {
  return document.getElementById(id);
}

/** Show a message at the top of the page. An empty one takes it away. */
export function showNotice(message) {
  byId("notice").textContent = message;
}
