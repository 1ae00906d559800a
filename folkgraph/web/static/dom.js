// Elements are built here and nowhere else. A string always becomes a text node, so no name is ever parsed as markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const groupOf = (control) => control.dataset.key?.split(":")[0];
const peersOf = (parent, control) => [...parent.querySelectorAll("[data-key]")].filter((each) => groupOf(each) === groupOf(control));

/**
 * Replace an element's content, and keep the keyboard's focus in place. It goes to the control with the same
 * `data-key`, which is "group:name"; or else to the one that took its place in the group; or else to the field or `main`.
 */
export function show(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const place = focused && peersOf(parent, focused).indexOf(focused);
  parent.replaceChildren(...present(children));
  if (!focused || focused === document.activeElement) return;
  const peers = peersOf(parent, focused);
  const again = peers.find(({ dataset }) => dataset.key === focused.dataset.key) ?? peers[place] ?? peers.at(-1);
  (again ?? parent.closest(".field")?.querySelector("input") ?? document.querySelector("main")).focus({ preventScroll: true });
}

export const button = (onclick, attributes, ...children) => h("button", { type: "button", onclick, ...attributes }, children);

export function form(submit, attributes, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { onsubmit, ...attributes }, children);
}

export const notice = (title, ...content) => h("section", { class: "card notice" }, h("h1", {}, title), content);

export const failure = (error) => h("p", { class: "failure", role: "alert" }, error.message);
