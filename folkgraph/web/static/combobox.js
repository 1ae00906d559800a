// A text field that completes names.
import { get, newestOnly } from "./api.js";
import { h, show } from "./dom.js";
import { dot, labelOf, nodesOf } from "./parts.js";

const spelling = new Intl.Collator("en", { sensitivity: "base", ignorePunctuation: true });

/**
 * `pick(node, event)` gets the choice. Enter takes the first match, unless `typed` is given:
 * then the field also accepts new names, and Enter calls that. Only matches that are `wanted` are offered.
 */
export function combobox({ id, kinds, pick, typed, hint, wanted = () => true, ...attributes }) {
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
  const element = h("div", { class: "combobox" }, input, popup);
  const newest = newestOnly(element);

  function offer(found, text) {
    options = found;
    show(list, found.map((node, position) =>
      h("li", { id: `${id}-${position}`, role: "option", onclick: (event) => choose(node, event) },
        dot(node.kind), h("bdi", {}, labelOf(node)), h("small", {}, kinds.length > 1 ? node.kind : node.title && node.name))));
    note.textContent = text ?? "";
    list.hidden = !found.length;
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
    const inFull = (node) => Number([node.name, labelOf(node)].some((text) => spelling.compare(text, q) === 0));
    loading = newest(
      () => get("complete", kinds.length > 1 ? { q, k: 4 } : { q, k: 7, only: `${kinds[0]}s` }),
      (lists) => {
        const found = kinds.flatMap((kind) => nodesOf(lists, kind)).filter(wanted);
        // Each kind comes in its order, with what was typed in full first.
        if (kinds.length > 1) found.sort((a, b) => inFull(b) - inFull(a) || b.score - a.score);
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
  return { input, element };
}
