// The form's fields. Each passes on what the user does as a `change` of the draft, and can `draw` the draft.
import { get } from "../api.js";
import { combobox } from "../combobox.js";
import { button, h, show } from "../dom.js";
import { chip, isAddress, labelOf, outsideLink } from "../parts.js";
import { matchesOf } from "../seeds.js";

const COMMAS = /[,，、]/;

const field = (id, label, ...controls) => h("div", { class: "field" }, h("label", { for: id }, label), controls);

/** Setting the same value would move the cursor. */
function fill(input, value) {
  if (input.value !== value) input.value = value;
}

/** What the server has under a name. For a new name, `alike` are the known ones that may have been meant. */
export async function lookUp(kind, text) {
  if (!text.trim()) return null;
  const [node] = (await get("names", { [kind]: text.trim() })).names;
  return node.known ? node : { ...node, alike: await matchesOf(kind, text) };
}

/** A new name that is like known ones needs a choice. An address that only starts like others is no mistake. */
export const inDoubt = (node, { meantNew }) =>
  Boolean(node?.alike?.length) && meantNew[node.kind] !== node.name && !isAddress(node.name);

export function nameField(kind, label, placeholder, change, next) {
  const take = (name) => {
    picked = true;
    change({ [kind]: name });
  };
  let picked = false;
  const box = combobox({
    id: kind, kinds: [kind], placeholder, required: true, "aria-describedby": `${kind}-about`,
    pick: ({ name }) => take(name),
    typed: next,
    oninput: ({ target }) => {
      picked = false;
      change({ [kind]: target.value });
    },
  });
  const about = h("div", { id: `${kind}-about`, class: "about" });

  function offers(node, draft) {
    const doubted = inDoubt(node, draft);
    const makeNew = () => change({ meantNew: { ...draft.meantNew, [kind]: node.name } });
    const offer = (each) => button(() => take(each.name), { "data-key": `use:${each.name}`, title: each.name }, "Use ", h("bdi", {}, labelOf(each)));
    const asks = node.alike.length > 0 && draft.meantNew[kind] !== node.name;
    return h("div", { class: doubted ? "warning" : "hint" },
      h("b", {}, `A new ${kind}.`), asks ? " Or did you mean one of these?" : " Saving adds it.",
      asks && h("div", { class: "offers" }, node.alike.map(offer), doubted && button(makeNew, { "data-key": "use:" }, `No, make a new ${kind}`)));
  }

  function draw(draft, node) {
    // A title stands for the name, but not under the hands of someone who is typing.
    if (picked || document.activeElement !== box.input) fill(box.input, node?.title ?? draft[kind]);
    const detail = node?.title && [": ", h("bdi", {}, box.input.value === node.title ? node.name : node.title)];
    show(about, node && (node.known ? h("p", { class: "hint" }, `A known ${kind}`, detail, " ", outsideLink(node)) : offers(node, draft)));
  }
  return { element: field(kind, label, box.element, about), input: box.input, draw };
}

/** A title and a text are everyone's, so those of a known resource are changed only on request. */
export function descriptionFields(change) {
  const title = h("input", { id: "title", maxlength: 4000, oninput: () => change({ title: title.value }) });
  const text = h("textarea", {
    id: "text", rows: 4, maxlength: 20000, placeholder: "Suggestions follow what you write here", oninput: () => change({ text: text.value }),
  });
  const fields = h("div", { class: "fields" }, field("title", "Title (optional)", title), field("text", "Text (optional)", text));
  const editing = h("div", { class: "about" });

  function draw(draft, resource) {
    fill(title, draft.title);
    fill(text, draft.text);
    fields.hidden = Boolean(resource?.known) && !draft.editing;
    const edit = () => change({ editing: true, title: resource.title ?? "", text: resource.text ?? "" });
    const keep = () => change({ editing: false, title: "", text: "" });
    show(editing, resource?.known && (draft.editing
      ? h("p", { class: "warning" }, "Saving changes the title and text for everyone. ", button(keep, { "data-key": "edit" }, "Keep them"))
      : button(edit, { class: "quiet", "data-key": "edit" }, "Change its title or text…")));
  }
  return { element: h("div", { class: "fields" }, editing, fields), draw };
}

export function tagsField(change, add, remove) {
  let tags = [];
  const take = (names, typing = "") => {
    fill(box.input, typing);
    change({ typing });
    add(names.map((name) => name.trim()).filter(Boolean));
  };
  const takeTyped = () => take(box.input.value.split(COMMAS));
  const box = combobox({
    id: "tags", kinds: ["tag"], placeholder: "Tags, with commas",
    wanted: ({ name }) => !tags.includes(name),
    pick: ({ name }) => take([name]),
    typed: takeTyped,
    oninput: ({ target, isComposing }) => {
      const parts = isComposing ? [target.value] : target.value.split(COMMAS);
      take(parts.slice(0, -1), parts.at(-1));
    },
  });
  const chips = h("div", { class: "seeds", "aria-label": "The post’s tags", role: "group" });
  const note = h("p", { class: "hint" });

  function draw(draft, shown, saved) {
    tags = shown;
    fill(box.input, draft.typing);
    show(chips, tags.map((name) => chip({ kind: "tag", name }, () => remove(name))));
    const leaving = saved.filter((name) => !tags.includes(name));
    show(note, saved.length > 0 && "This post is already saved. Saving makes these its tags",
      leaving.length > 0 && [", and removes ", h("bdi", {}, leaving.join(", "))], saved.length > 0 && ".");
  }
  return { element: field("tags", "Tags", box.element, chips, note), input: box.input, takeTyped, draw };
}
