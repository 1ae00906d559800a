// Tags that seem to mean the same. A merge cannot be undone, so pairs are first accepted and then merged together.
import { get, send } from "./api.js";
import { button, failure, h, show } from "./dom.js";
import { count, nodeLink, times } from "./parts.js";

const [K, MOST] = [50, 1000]; // pairs shown, and the API's limit
const REJECTED = "folkgraph-rejected-merges";
const REASONS = {
  spelling: "The same word, written another way",
  plural: "Singular and plural",
  typo: "Looks like a typing error",
  usage: "Used in the same way",
};

const pairKey = ({ tag, into }) => JSON.stringify([tag, into].sort());
const rejected = () => JSON.parse(localStorage.getItem(REJECTED)) ?? [];
const keepRejected = (keys) => localStorage.setItem(REJECTED, JSON.stringify(keys));
const proposals = async () => (await get("tags/similar", { k: Math.min(MOST, K + rejected().length) })).pairs;
const accepted = new Map(); // by tag, since a tag can go into only one other; it outlasts a visit to a tag's topic

export async function mergesView(state, status) {
  return { title: "Merges", element: new Merges(await proposals(), status.access === "write").element };
}

class Merges {
  #showsRejected = false;
  #list = h("div");
  #actions = h("div", { class: "inline" });
  #outcome = h("div", { role: "status" });
  #controls = h("fieldset", { class: "view" }, h("div", { class: "card actions inline" }, this.#actions, this.#outcome), this.#list);

  constructor(pairs, writable) {
    Object.assign(this, { pairs, writable });
    this.element = h("div", { class: "view merges" },
      h("div", { class: "toolbar" },
        h("h1", {}, "Proposed merges"),
        h("p", { class: "muted" },
          "A merge puts the second tag in place of the first, for every user, and cannot be undone. ",
          writable ? "Nothing changes until you press Merge." : "You can only read here.")),
      this.#controls);
    this.#draw();
  }

  #isAccepted = (pair) => accepted.get(pair.tag) === pair.into;

  #draw() {
    const keys = new Set(rejected());
    const [out, open] = [true, false].map((is) => this.pairs.filter((pair) => keys.has(pairKey(pair)) === is));
    const chosen = open.filter(this.#isAccepted);
    const toggle = () => {
      this.#showsRejected = !this.#showsRejected;
      this.#draw();
    };
    show(this.#actions,
      button(() => this.#merge(chosen), { class: "primary", disabled: !chosen.length }, `Merge ${count(chosen.length, "accepted pair")}`),
      (out.length > 0 || this.#showsRejected) &&
        button(toggle, { "data-key": "rejected" }, this.#showsRejected ? "Back to the proposals" : `Show ${out.length} rejected`));
    const pairs = this.#showsRejected ? out : open;
    show(this.#list, pairs.length
      ? h("ul", { class: "card tag" }, pairs.map((pair) => this.#row(pair)))
      : h("p", { class: "card muted" }, this.#showsRejected ? "Nothing is rejected." : "There is no merge to propose."));
  }

  #row(pair) {
    const choice = (text, act, attributes) => {
      const onclick = () => {
        act();
        show(this.#outcome);
        this.#draw();
      };
      return button(onclick, { "aria-label": `${text} ${pair.tag} into ${pair.into}`, "data-key": `${text}:${pairKey(pair)}`, ...attributes }, text);
    };
    const accept = () => (this.#isAccepted(pair) ? accepted.delete(pair.tag) : accepted.set(pair.tag, pair.into));
    const reject = () => {
      if (this.#isAccepted(pair)) accepted.delete(pair.tag);
      keepRejected([...rejected(), pairKey(pair)]);
    };
    return h("li", {},
      h("span", { class: "label" },
        nodeLink({ kind: "tag", name: pair.tag }), " → ", nodeLink({ kind: "tag", name: pair.into }),
        h("small", {}, `${REASONS[pair.reason] ?? pair.reason}. Given ${times(pair.assignments)} and ${times(pair.into_assignments)}.`)),
      this.#showsRejected
        ? choice("Restore", () => keepRejected(rejected().filter((key) => key !== pairKey(pair))))
        : [choice("Accept", accept, { "aria-pressed": String(this.#isAccepted(pair)), disabled: !this.writable }), choice("Reject", reject)]);
  }

  async #merge(pairs) {
    let done = 0;
    const merged = () => done > 0 && h("p", { class: "success" }, `Merged ${count(done, "pair")}.`);
    this.#controls.disabled = true;
    try {
      // The least used first, so that a tag has taken in the others before it goes into a third.
      for (const pair of pairs.toSorted((a, b) => a.assignments - b.assignments)) {
        show(this.#outcome, h("p", { class: "working" }, `Merging ${done + 1} of ${pairs.length}…`));
        await send("POST", "tags/merge", { tags: [pair.tag], into: pair.into });
        accepted.delete(pair.tag);
        done++;
      }
      this.pairs = await proposals();
      show(this.#outcome, merged());
    } catch (error) {
      show(this.#outcome, merged(), failure(error));
    }
    // On a large graph, the server's proposals lag behind its writes.
    const gone = new Set(pairs.map(({ tag }) => tag).filter((tag) => !accepted.has(tag)));
    this.pairs = this.pairs.filter(({ tag, into }) => !gone.has(tag) && !gone.has(into));
    this.#controls.disabled = false;
    this.#draw();
    this.#controls.querySelector("button:enabled")?.focus({ preventScroll: true });
  }
}
