// A topic: its picture, the reasons for one result, the three lists, and related resources.
import { getKept } from "../api.js";
import { h } from "../dom.js";
import { HEADINGS, bar, card, figure, iconButton, keyOf, labelOf, link, nodeLink, nodesOf, outsideLink, times } from "../parts.js";
import { relatedCard } from "../related.js";
import { readSeeds, seedBar, unknownSeeds } from "../seeds.js";
import { KINDS, go, having, withSeed, withoutSeed } from "../state.js";
import { explanationPanel } from "./explanation.js";
import { neighbourhood } from "./neighbourhood.js";

const K = 10;
const METHODS = new Map([
  ["folkrank", ["FolkRank", "What is more closely tied to this topic than to the rest. Being popular earns nothing."]],
  ["adapted-pagerank", ["Adapted PageRank", "What is tied to much that is itself important. It favours what is popular anyway."]],
  ["degree", ["Degree", "How many times each tag was given, each resource got a tag, and each user gave one, whatever the topic."]],
]);
let asked = false; // whether `?` was pressed since the view was last shown

export async function exploreView(state, status) {
  const seeds = await readSeeds(state);
  const seeded = seeds.known.length > 0;
  const allTags = Boolean(state.all) && seeds.fields.tag.length > 1;
  const answer = await getKept(status, seeded ? "topic" : "top", { ...seeds.fields, all_tags: allTags || null, k: K, compare: true });
  const by = METHODS.has(state.by) && answer.compare[state.by] ? state.by : seeded ? "folkrank" : "adapted-pagerank";
  const nodes = listed(answer, by, seeds, status, allTags);
  const chosen = state.why ?? keyOf(nodes.find((node) => !node.seed) ?? nodes[0]);
  const [picture, why] = await Promise.all([neighbourhood(status, nodes), explanationPanel(chosen, { by, seeds, status, allTags })]);
  const list = (kind) => {
    const empty = allTags ? `No ${kind} has all of these tags.` : `This topic raises no ${kind}.`;
    return card(kind, HEADINGS[kind], rows(nodes.filter((node) => node.kind === kind), chosen) || h("p", { class: "muted" }, empty));
  };
  const element = h("div", { class: "view" },
    toolbar(seeds, by, allTags),
    unknownSeeds(seeds),
    h("div", { class: "pictures" }, picture, why),
    h("div", { class: "lists" }, KINDS.map(list)),
    related(seeds.known, status));
  const shown = () => {
    if (!asked) return;
    asked = false;
    why.scrollIntoView({ block: "nearest" });
    document.querySelector("#news").textContent = why.querySelector("p").textContent;
  };
  return { element, shown, title: seeds.label || "Explore" };
}

function listed(answer, by, seeds, status, allTags) {
  const all = (lists) => KINDS.flatMap((kind) => nodesOf(lists, kind));
  const popular = new Set(by !== "degree" && seeds.known.length ? all(answer.compare.degree).map(keyOf) : []);
  // A degree is a share of all ends of assignments, and each has three.
  const amount = by === "degree" ? (score) => times(Math.round(score * KINDS.length * status.assignments)) : figure;
  return all(answer.compare[by] ?? answer)
    .map((node) => ({
      ...node,
      amount: amount(node.score),
      seed: seeds.known.find((seed) => keyOf(seed) === keyOf(node)),
      popular: popular.has(keyOf(node)),
    }))
    .filter((node) => by !== "folkrank" || node.seed || (allTags && node.kind !== "tag") || node.score > answer.error_bound);
}

function toolbar(seeds, by, allTags) {
  const seeded = seeds.known.length > 0;
  const choice = ([name, [label]]) =>
    (seeded || name !== "folkrank") &&
    link(having({ by: name === "folkrank" ? null : name }), { "aria-current": name === by && "true", "data-key": `by:${name}` }, label);
  const onchange = ({ target }) => go(having({ all: target.checked ? 1 : null, why: null }));
  return h("div", { class: "toolbar" },
    seedBar(seeded ? "Topic" : "Overall", seeds),
    h("div", { class: "switch", role: "group", "aria-label": "Rank by" }, [...METHODS].map(choice)),
    h("p", { class: "muted" }, METHODS.get(by)[1], !seeded && " Click any name to see its topic."),
    seeds.fields.tag.length > 1 && h("label", { class: "inline" },
      h("input", { type: "checkbox", checked: allTags, onchange, "data-key": "all" }), "Only what has all of these tags"));
}

function rows(nodes, chosen) {
  // A seed outscores the rest by far, so the bars are scaled to the best of the others.
  const longest = (nodes.find((node) => !node.seed) ?? nodes[0])?.score;
  const ask = (node) => {
    asked = true;
    go(having({ why: keyOf(node) }), "replaceState");
  };
  const row = (node) =>
    h("li", { class: keyOf(node) === chosen && "chosen" },
      h("span", { class: "label" },
        nodeLink(node), " ",
        outsideLink(node),
        node.seed && h("small", { class: "badge" }, "topic"),
        node.popular && !node.seed && h("small", { class: "badge plain", title: `Also among the ${K} most used` }, "popular")),
      bar(longest > 0 ? node.score / longest : 0),
      h("span", { class: "figure" }, node.amount),
      iconButton("?", `Explain ${labelOf(node)}`, `why:${keyOf(node)}`, () => ask(node)),
      node.seed
        ? iconButton("−", `Take ${labelOf(node)} out of the topic`, keyOf(node), () => go(withoutSeed(node.seed)))
        : iconButton("+", `Add ${labelOf(node)} to the topic`, keyOf(node), () => go(withSeed(node))));
  return nodes.length > 0 && h("ol", { class: "ranking" }, nodes.map(row));
}

function related([seed, ...others], status) {
  if (!seed || others.length || seed.kind === "tag") return null;
  const panel = relatedCard(seed.kind === "user" ? `New to ${labelOf(seed)}` : "Related resources");
  panel.follow(() => getKept(status, "related", { [seed.kind]: seed.name, k: K }));
  return panel.element;
}
