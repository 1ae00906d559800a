// The form that tags a resource, with suggestions that follow every change.
import { get, newestOnly, send } from "./api.js";
import { combobox } from "./combobox.js";
import { failure, h, show } from "./dom.js";
import { bar, chip, count, figure, link } from "./parts.js";
import { remember } from "./state.js";

const K = 10;
const TYPING_MS = 150;
const STEERING_TAGS = 100; // the API's limit

const field = (id, label, ...controls) => h("div", { class: "field" }, h("label", { for: id }, label), controls);

export async function taggingView(state, status) {
  const form = new TaggingForm(state, status);
  await form.suggest();
  return form.element;
}

class TaggingForm {
  #newest = newestOnly();
  #timer;

  constructor(state, status) {
    this.tags = state.tag;
    this.user = this.#nameBox("user", state.user[0], "A name, new or known");
    this.resource = this.#nameBox("resource", state.resource[0], "A URL or an id, or search by title");
    this.title = h("input", { id: "title", value: state.title, maxlength: 4000, oninput: () => this.#soon() });
    this.tag = combobox({
      id: "tags", kinds: ["tag"], placeholder: "Type a tag and press Enter",
      pick: ({ name }) => this.#take(name),
      typed: () => this.#take(this.tag.input.value),
    });
    this.method = h("select", { "aria-label": "Method", onchange: () => this.suggest() },
      status.methods.map((name) => h("option", { selected: name === state.by }, name)));
    this.button = h("button", { class: "primary", disabled: status.access !== "write" }, "Save post");
    this.chosen = h("div", { class: "seeds", "aria-label": "Chosen tags", role: "group" });
    this.known = h("p", { class: "hint" });
    this.outcome = h("div", { role: "status" }, this.button.disabled && h("p", { class: "hint" }, "You can only read here."));
    this.suggestions = h("div");
    this.element = this.#drawn();
  }

  #drawn() {
    const onsubmit = (event) => {
      event.preventDefault();
      this.#save();
    };
    return h("div", { class: "view tagging" },
      h("div", { class: "toolbar" }, h("h1", {}, "Tag this"), h("p", { class: "muted" }, "Each tag you choose steers the next suggestions.")),
      h("form", { class: "card", onsubmit },
        field("user", "User", this.user.element),
        field("resource", "Resource", this.resource.element, this.known),
        field("title", "Title (optional)", this.title),
        field("tags", "Tags", this.tag.element, this.chosen),
        h("div", { class: "inline" }, this.button, this.outcome)),
      h("section", { class: "card tag", "aria-label": "Suggestions" },
        h("div", { class: "heading" }, h("h2", {}, "Suggestions"), this.method), this.suggestions));
  }

  #nameBox(kind, value, placeholder) {
    const box = combobox({
      id: kind, kinds: [kind], value, placeholder, required: true, oninput: () => this.#soon(),
      pick: ({ name }) => {
        box.input.value = name;
        this.suggest();
      },
      typed: () => this.tag.input.focus(),
    });
    return box;
  }

  #fields() {
    const [user, resource, title] = [this.user.input, this.resource.input, this.title].map(({ value }) => value.trim());
    return { user, resource, title };
  }

  #soon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.element.isConnected && this.suggest(), TYPING_MS);
  }

  #take(name) {
    this.tag.input.value = "";
    if (name.trim()) this.#choose([...this.tags, name.trim()]);
  }

  #choose(tags) {
    this.tags = [...new Set(tags)];
    this.suggest();
  }

  suggest() {
    const [fields, method] = [this.#fields(), this.method.value];
    if (this.element.isConnected) remember({ view: "tag", ...fields, tag: this.tags, by: this.method.selectedIndex ? method : null });
    show(this.chosen, this.tags.map((name) =>
      chip({ kind: "tag", name }, () => this.#choose(this.tags.filter((other) => other !== name)))));
    return this.#newest(
      () => Promise.all([
        get("recommend", { ...fields, tag: this.tags.slice(-STEERING_TAGS), method, k: K }),
        this.#described(fields),
      ]),
      ([answer, known]) => {
        show(this.known, known);
        show(this.suggestions, this.#listed(answer));
      },
      (error) => show(this.suggestions, failure(error)),
    );
  }

  /** What the field Resource names. Text that is only a title names a new resource, so those with the title are offered. */
  async #described({ user, resource }) {
    if (!resource) return "";
    const [matches, post] = await Promise.all([matchesOf(resource), user && get("posts", { user, resource })]);
    const known = matches.find(({ name }) => name === resource);
    if (known) return [known.title, post?.tags?.length && `already tagged ${post.tags.join(", ")}`].filter(Boolean).join(" · ");
    const offer = ({ name }) => {
      const onclick = () => {
        this.resource.input.value = name;
        this.suggest();
      };
      return h("button", { type: "button", onclick }, "Use ", h("bdi", {}, name));
    };
    const titled = matches.filter(({ title }) => title?.toLowerCase() === resource.toLowerCase());
    return ["A new resource. ", titled.length > 0 && "A known one has this title: ", ...titled.map(offer)];
  }

  #listed({ tags, unknown, global }) {
    const row = ({ name, score }, position) =>
      h("li", {},
        h("button", { type: "button", "data-key": position, "aria-label": `Add ${name}`, onclick: () => this.#choose([...this.tags, name]) },
          h("bdi", {}, name), bar(tags[0].score > 0 ? score / tags[0].score : 0), h("span", { class: "figure" }, figure(score))));
    const kinds = [...new Set(unknown.map(({ kind }) => kind))];
    const note = !tags.length ? "There is nothing to suggest yet."
      : global ? "Nothing about this post is known yet, so these are the best tags overall."
      : kinds.length > 0 && `New, so it plays no part: ${kinds.join(", ")}.`;
    return [h("ol", { class: "suggestions" }, tags.map(row)), note && h("p", { class: "hint" }, note)];
  }

  async #save() {
    this.#take(this.tag.input.value);
    const { user, resource, title } = this.#fields();
    const tags = this.tags;
    try {
      if (!tags.length) throw new Error("Choose at least one tag.");
      // A title is everyone's, so one left in the field must not replace that of a known resource.
      const titled = title && (await matchesOf(resource)).some((match) => match.name === resource && match.title);
      const { added } = await send("POST", "posts", { user, resource, tags, title: titled ? null : title || null });
      this.title.value = "";
      const text = added ? `Saved ${count(added, "new tag")}. ` : "The post already had these tags. ";
      const kept = titled && "The resource keeps its title. ";
      show(this.outcome, h("p", { class: "success" }, text, kept, link({ resource }, {}, "Explore it")));
      this.#choose(this.tags.filter((name) => !tags.includes(name)));
    } catch (error) {
      show(this.outcome, failure(error));
    }
  }
}

const matchesOf = async (q) => (await get("complete", { q, only: "resources", k: K })).resources;
