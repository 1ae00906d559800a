// A text field that completes names.
import { get, newestOnly } from "./api.js";
import { h, show } from "./dom.js";
import { dot, labelOf, nodesOf } from "./parts.js";

/**
 * `pick(node, event)` gets the choice. Enter takes the first match, unless `typed` is given:
 * then the field also accepts new names, and Enter calls that.
 */
export function combobox({ id, kinds, pick, typed, hint, ...attributes }) {
  const newest = newestOnly();
  let options = [];
  let active = -1;
  let loading = Promise.resolve();
  const list = h("ul", { id: `${id}-options`, role: "listbox", "aria-label": "Matches", tabindex: -1 });
  const note = h("p", { class: "hint", role: "status" });
  const popup = h("div", { class: "popup", hidden: true, onmousedown: (event) => event.preventDefault() }, list, note);
  const input = h("input", {
    id, type: "text", role: "combobox", autocomplete: "off", autocapitalize: "none", spellcheck: "false", maxlength: 4000,
    "aria-autocomplete": "list", "aria-controls": list.id, "aria-expanded": "false", ...attributes,
  });

  function offer(found, text) {
    options = found;
    show(list, found.map((node, position) =>
      h("li", { id: `${id}-${position}`, role: "option", onclick: (event) => choose(node, event) },
        dot(node.kind), h("bdi", {}, labelOf(node)), h("small", {}, node.title ? node.name : node.kind))));
    note.textContent = text ?? "";
    popup.hidden = !found.length && !text;
    input.setAttribute("aria-expanded", String(!popup.hidden));
    activate(typed || !found.length ? -1 : 0);
  }

  function activate(position) {
    active = position;
    [...list.children].forEach((item, each) => item.setAttribute("aria-selected", String(each === active)));
    list.children[active]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  const close = () => newest(() => [], offer);

  function choose(node, event) {
    close();
    pick(node, event);
  }

  function complete() {
    const q = input.value.trim();
    if (!q) return close();
    activate(-1);
    const isExact = (node) => Number([node.name, node.title].some((text) => text?.toLowerCase() === q.toLowerCase()));
    loading = newest(
      () => get("complete", kinds.length > 1 ? { q, k: 4 } : { q, k: 7, only: `${kinds[0]}s` }),
      (lists) => {
        const found = kinds.flatMap((kind) => nodesOf(lists, kind));
        found.sort((a, b) => isExact(b) - isExact(a) || b.score - a.score);
        offer(found, found.length || typed ? hint : "No user, tag or resource matches.");
      },
      (error) => offer([], error.message),
    );
  }

  async function enter(event) {
    if (!typed) await loading;
    if (options[active]) return choose(options[active], event);
    if (typed) close().then(typed);
  }

  input.addEventListener("input", complete);
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (event.key === "Enter") enter(event);
    else if (event.key === "Escape") close();
    else if (!options.length) complete();
    else activate(active < 0 && step < 0 ? options.length - 1 : (active + step + options.length) % options.length);
  });
  return { input, element: h("div", { class: "combobox" }, input, popup) };
}
