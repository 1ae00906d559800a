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

/** Replace an element's content. The keyboard's focus goes to the control with the same `data-key`, or to `main`. */
export function show(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...present(children));
  if (!focused || focused === document.activeElement) return;
  const again = [...parent.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === focused.dataset.key);
  (again ?? document.querySelector("main")).focus({ preventScroll: true });
}

export const notice = (title, ...content) => h("section", { class: "card notice" }, h("h2", {}, title), content);

export const failure = (error) => h("p", { class: "failure", role: "alert" }, error.message);
