// The form that writes, changes and deletes a post, with suggestions that follow every change.
import { get, newestOnly, send } from "../api.js";
import { button, failure, form, h, show } from "../dom.js";
import { count, labelOf, link } from "../parts.js";
import { relatedCard } from "../related.js";
import { BLANK, keepDraft, openDraft, tagsOf } from "./draft.js";
import { descriptionFields, inDoubt, lookUp, nameField, tagsField } from "./fields.js";
import { suggestionsCard } from "./suggestions.js";

const TYPING_MS = 200;
const RELATED = 5;

export async function taggingView(state, status) {
  const draft = openDraft(state);
  const post = new PostForm(draft, await factsOf(draft), status);
  return { element: post.element, shown: () => post.start() };
}

/** What the server has: the `user`, the `resource`, and the post's `saved` tags. */
async function factsOf(draft) {
  const [user, resource] = await Promise.all([lookUp("user", draft.user), lookUp("resource", draft.resource)]);
  const saved = user?.known && resource?.known ? (await get("posts", { user: user.name, resource: resource.name })).tags : [];
  return { user, resource, saved };
}

/** The post's own fields. A title or text counts only where the form shows it. */
function postOf(draft, { user, resource }) {
  const description = (field) => ((draft.editing || !resource?.known) && draft[field].trim()) || undefined;
  return { user: user?.name, resource: resource?.name, title: description("title"), text: description("text") };
}

class PostForm {
  #timer;
  #deleting = false; // whether the form is asking to confirm that
  #outcome = h("div", { role: "status" });
  #actions = h("div", { class: "inline" });
  #related = relatedCard("Related resources");

  constructor(draft, facts, status) {
    Object.assign(this, { draft, facts, writable: status.access === "write", hasData: status.assignments > 0 });
    const change = (fields) => this.#change(fields);
    const add = (names) => names.length && change({ added: [...new Set([...this.draft.added, ...names])] });
    const remove = (name) => change({ added: this.draft.added.filter((other) => other !== name), removed: [...this.draft.removed, name] });
    this.user = nameField("user", "User", "A name, new or known", change, () => this.resource.input.focus());
    this.resource = nameField("resource", "Resource", "A title, a URL or an id", change, () => this.tags.input.focus());
    this.description = descriptionFields(change);
    this.tags = tagsField(change, add, remove);
    this.suggestions = suggestionsCard(status, draft.by, change, add);
    this.controls = h("fieldset", { class: "post" },
      h("div", { class: "card fields" }, this.user.element, this.resource.element, this.description.element, this.tags.element),
      this.suggestions.element,
      h("div", { class: "card actions fields" }, this.#actions, this.#outcome));
    this.newest = newestOnly(this.resource.element);
    this.element = h("div", { class: "view tagging" },
      h("div", { class: "toolbar" },
        h("h1", {}, "Tag this"),
        h("p", { class: "muted" }, "A post is the tags that one user gives to one resource. Each tag you choose steers the next suggestions.")),
      form(() => this.#write("Saving…", () => this.#save()), {}, this.controls),
      this.#related.element);
  }

  start() {
    this.#draw();
    this.#suggest();
  }

  #change(fields) {
    const changes = (name) => name in fields && fields[name] !== this.draft[name];
    if (changes("user") || changes("resource")) {
      // What was said of one post or resource must not reach another.
      const edits = changes("resource") && this.draft.editing && { editing: false, title: "", text: "" };
      const forgotten = ["user", "resource"].filter(changes).map((kind) => [kind, null]);
      this.facts = { ...this.facts, ...Object.fromEntries(forgotten), saved: [] };
      fields = { removed: [], ...edits, ...fields };
    }
    const steers = Object.keys(fields).some((name) => name !== "typing");
    keepDraft((this.draft = { ...this.draft, ...fields }));
    this.#deleting = false;
    show(this.#outcome);
    this.#draw();
    if (!steers) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#refresh(), "added" in fields || "by" in fields ? 0 : TYPING_MS);
  }

  #refresh() {
    const { draft } = this;
    const done = (facts) => {
      if (!this.element.isConnected || draft.user !== this.draft.user || draft.resource !== this.draft.resource) return;
      this.facts = facts;
      this.start();
    };
    this.newest(() => factsOf(draft), done, (error) => show(this.#outcome, failure(error)));
  }

  #suggest() {
    const post = postOf(this.draft, this.facts);
    const { resource, title, text } = post;
    const subject = title || text ? { title, text } : this.facts.resource?.known && { resource };
    this.suggestions.follow(post, tagsOf(this.draft, this.facts.saved));
    this.#related.element.hidden = !subject || !this.hasData;
    if (!this.#related.element.hidden) this.#related.follow(() => send("POST", "related", { ...subject, k: RELATED }));
  }

  #draw() {
    const { draft, facts } = this;
    this.user.draw(draft, facts.user);
    this.resource.draw(draft, facts.resource);
    this.description.draw(draft, facts.resource);
    this.tags.draw(draft, tagsOf(draft, facts.saved), facts.saved);
    show(this.#actions, this.#buttons());
    const subject = facts.resource?.known ? labelOf(facts.resource) : draft.title.trim();
    if (this.element.isConnected) document.title = `Tag ${subject || "this"} · folkgraph`;
  }

  #buttons() {
    const ask = (deleting) => () => {
      this.#deleting = deleting;
      this.#draw();
    };
    if (this.#deleting) {
      return [
        h("p", {}, `Delete this post, with its ${count(this.facts.saved.length, "saved tag")}?`),
        button(() => this.#write("Deleting…", () => this.#delete()), { class: "danger", "data-key": "action:yes" }, "Yes, delete it"),
        button(ask(false), { "data-key": "action:delete" }, "Keep it"),
      ];
    }
    return [
      h("button", { class: "primary", disabled: !this.writable, "data-key": "action:save" }, "Save post"),
      button(() => this.#change(BLANK), { "data-key": "action:clear" }, "Clear the form"),
      this.writable && this.facts.saved.length > 0 && button(ask(true), { class: "danger", "data-key": "action:delete" }, "Delete post"),
      !this.writable && h("p", { class: "hint" }, "You can only read here."),
    ];
  }

  /** The form is locked while `write` runs, and cleared for the next post if it succeeds. */
  async #write(progress, write) {
    this.tags.takeTyped();
    this.controls.disabled = true;
    show(this.#outcome, h("p", { class: "working" }, progress));
    try {
      const done = await write();
      this.#change(BLANK);
      show(this.#outcome, h("p", { class: "success" }, done));
    } catch (error) {
      this.#draw();
      show(this.#outcome, failure(error));
    }
    this.controls.disabled = false;
    (this.element.querySelector(".warning .offers button") ?? this.#actions.querySelector("button")).focus();
  }

  async #save() {
    const { draft } = this;
    const facts = (this.facts = await factsOf(draft)); // those on show may be from before the last keystroke
    const [post, tags] = [postOf(draft, facts), tagsOf(draft, facts.saved)];
    const doubted = [facts.user, facts.resource].find((node) => inDoubt(node, draft));
    if (!post.user || !post.resource) throw new Error("Name a user and a resource.");
    if (doubted) throw new Error(`Nothing is saved yet. Choose a known ${doubted.kind} above, or say that you want a new one.`);
    if (!tags.length) throw new Error(facts.saved.length ? "A post needs a tag. To remove them all, delete the post." : "Choose at least one tag.");
    // Adding leaves alone a tag that has come from elsewhere since the look-up.
    await send(facts.saved.some((tag) => !tags.includes(tag)) ? "PUT" : "POST", "posts", { ...post, tags });
    const label = h("bdi", {}, post.title ?? labelOf(facts.resource));
    return ["Saved ", !facts.resource.known && "the new resource ", label, ` with ${count(tags.length, "tag")}. `,
      link(() => ({ resource: post.resource }), {}, "Explore it")];
  }

  async #delete() {
    const { user, resource } = this.facts;
    await send("DELETE", "posts", { user: user.name, resource: resource.name });
    return ["Deleted the post on ", h("bdi", {}, labelOf(resource)), "."];
  }
}
