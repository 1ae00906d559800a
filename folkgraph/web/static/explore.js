// A topic: its picture, the reasons for one result, and the three lists.
import { get } from "./api.js";
import { h } from "./dom.js";
import { explanationPanel } from "./explanation.js";
import { neighbourhood } from "./neighbourhood.js";
import { HEADINGS, bar, dot, figure, iconButton, keyOf, labelOf, link, nodeLink, nodesOf, outsideLink, seedChips } from "./parts.js";
import { KINDS, go, hasSeeds, remember, seedsOf, urlOf, withSeed } from "./state.js";

const K = 10;
const METHODS = new Map([
  ["folkrank", ["FolkRank", "What the seeds add to the global ranking, so popularity alone earns nothing."]],
  ["adapted-pagerank", ["Adapted PageRank", "Where weight settles as it spreads through the graph. It favours what is popular anyway."]],
  ["degree", ["Degree", "Each one’s share of all assignments: plain counting, whatever the seeds."]],
]);

export async function exploreView(state) {
  const seeded = hasSeeds(state);
  const answer = await get(seeded ? "topic" : "top", { ...seedsOf(state), k: K, compare: true });
  const by = answer.compare[state.by] && METHODS.has(state.by) ? state.by : seeded ? "folkrank" : "adapted-pagerank";
  const lists = answer.compare[by] ?? answer;
  const seeds = new Set(answer.seeds.map(keyOf));
  const popular = new Set(KINDS.flatMap((kind) => nodesOf(answer.compare.degree, kind)).map(keyOf));
  const nodes = KINDS.flatMap((kind) => nodesOf(lists, kind)).map((node) => ({
    ...node,
    seed: seeds.has(keyOf(node)),
    popular: seeded && by !== "degree" && popular.has(keyOf(node)),
  }));

  const why = explanationPanel(state, by);
  function explain(key) {
    for (const item of view.querySelectorAll("[data-node]")) item.classList.toggle("chosen", item.dataset.node === key);
    return why.explain(key);
  }
  async function ask(node) {
    remember({ ...state, why: keyOf(node) });
    await explain(keyOf(node));
    why.element.scrollIntoView({ block: "nearest" });
  }
  const picture = await neighbourhood(state, nodes);
  const view = h("div", { class: "view" },
    toolbar(state, answer.seeds, by),
    h("div", { class: "pictures" }, picture, why.element),
    h("div", { class: "lists" }, KINDS.map((kind) => list(state, kind, nodes.filter((node) => node.kind === kind), ask))));
  await explain(state.why ?? keyOf(nodes.find((node) => !node.seed) ?? nodes[0]));
  return view;
}

function toolbar(state, seeds, by) {
  const choice = ([name, [label]]) =>
    name === "folkrank" && !seeds.length
      ? h("span", { "aria-disabled": "true", title: "FolkRank needs a seed" }, label)
      : link({ ...state, by: name === "folkrank" ? null : name }, { "aria-current": name === by && "true", "data-key": name }, label);
  const addSeed = () => {
    const search = document.querySelector("#find");
    search.focus();
    search.dataset.adding = "yes";
  };
  return h("div", { class: "toolbar" },
    h("div", { class: "seeds" },
      h("h1", {}, seeds.length ? "Topic" : "Overall"),
      seedChips(state, seeds),
      h("button", { class: "quiet", onclick: addSeed }, seeds.length ? "+ Add a seed" : "+ Pick a seed")),
    h("div", { class: "switch", role: "group", "aria-label": "Rank by" }, [...METHODS].map(choice)),
    h("p", { class: "muted" }, METHODS.get(by)[1], !seeds.length && " Click any name to see its topic by FolkRank."));
}

function list(state, kind, nodes, ask) {
  // A seed outscores the rest by far, so the bars are scaled to the best of the others.
  const longest = (nodes.find((node) => !node.seed) ?? nodes[0]).score;
  const row = (node) =>
    h("li", { "data-node": keyOf(node) },
      h("span", { class: "label" },
        nodeLink(state, node),
        outsideLink(node),
        node.seed && h("small", { class: "badge" }, "seed"),
        node.popular && !node.seed && h("small", { class: "badge plain", title: `Also in the top ${K} by degree` }, "popular")),
      bar(longest > 0 ? node.score / longest : 0),
      h("span", { class: "figure" }, figure(node.score)),
      iconButton("?", `Explain ${labelOf(node)}`, { onclick: () => ask(node) }),
      iconButton("+", `Add ${labelOf(node)} to the seeds`, { disabled: node.seed, onclick: () => go(urlOf(withSeed(state, node))) }));
  return h("section", { class: `card ${kind}`, "aria-label": HEADINGS[kind] },
    h("h2", {}, dot(kind), HEADINGS[kind]),
    h("ol", { class: "ranking" }, nodes.map(row)));
}
