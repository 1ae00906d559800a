// Seeds are the names that a topic is about. Those in the URL may be unknown, or spelt another way than they are stored.
import { get } from "./api.js";
import { button, h } from "./dom.js";
import { chip, joined, keyOf, labelOf, link, nodesOf, quoted } from "./parts.js";
import { KINDS, go, hasSeeds, seedsOf, withSeed, withoutSeed } from "./state.js";

const OFFERED = 5;

export const matchesOf = async (kind, q) => nodesOf(await get("complete", { q, only: `${kind}s`, k: OFFERED }), kind);

/** `known` and `unknown` seeds, each with the name that was `given`, and the known ones as `fields` of a question. */
export async function readSeeds(state) {
  const { names } = hasSeeds(state) ? await get("names", seedsOf(state)) : { names: [] };
  const ofKind = (kind) => names.filter((node) => node.kind === kind).map((node, each) => ({ ...node, given: state[kind][each] }));
  const seeds = KINDS.flatMap(ofKind);
  const known = seeds.filter((seed) => seed.known);
  return {
    known,
    unknown: await Promise.all(seeds.filter((seed) => !seed.known).map(withNearest)),
    fields: Object.fromEntries(KINDS.map((kind) => [kind, known.filter((seed) => seed.kind === kind).map((seed) => seed.name)])),
    label: seeds.map(labelOf).join(", "),
  };
}

async function withNearest(seed) {
  const [matches, { nearest = [] }] = await Promise.all([
    matchesOf(seed.kind, seed.name),
    get("edges", { [seed.kind]: seed.name }).catch((refusal) => refusal),
  ]);
  return { ...seed, nearest: [...new Map([...matches, ...nearest].map((node) => [node.name, node])).values()].slice(0, OFFERED) };
}

export function seedBar(heading, { known }) {
  const addSeed = () => {
    const search = document.querySelector("#find");
    search.focus();
    search.dataset.adding = "yes";
  };
  return h("div", { class: "seeds" },
    h("h1", {}, heading),
    known.map((seed) => chip(seed, () => go(withoutSeed(seed)))),
    button(addSeed, { class: "quiet", "data-key": "chip:" }, known.length ? "+ Add to the topic" : "+ Pick a topic"));
}

export function unknownSeeds({ unknown }) {
  const instead = (seed, node) => link((state) => withSeed(node)(withoutSeed(seed)(state)), { dir: "auto" }, labelOf(node));
  return unknown.map((seed) =>
    h("p", { class: "warning", role: "alert" },
      `There is no ${seed.kind} `, quoted(seed.name), ". ",
      seed.nearest.length > 0 && ["Did you mean ", joined(seed.nearest.map((node) => instead(seed, node)), ", "), "? "],
      link(withoutSeed(seed), { "data-key": `chip:${keyOf(seed)}` }, "Leave it out")));
}
