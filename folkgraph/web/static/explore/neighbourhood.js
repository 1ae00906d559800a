// The best nodes of a topic and the strongest edges among them.
import { getKept } from "../api.js";
import { h, show, svg } from "../dom.js";
import { dot, figure, keyOf, labelOf } from "../parts.js";
import { KINDS, leading, movedTo } from "../state.js";
import { LABEL_HEIGHT, arrange } from "./layout.js";

const EDGES_OF_A_NODE = 3;
const AREA_OF_A_NODE = 10000; // square pixels
const pen = document.createElement("canvas").getContext("2d");

export async function neighbourhood(status, nodes) {
  const names = KINDS.map((kind) => [kind, nodes.filter((node) => node.kind === kind).map((node) => node.name)]);
  // The lists are worth showing also if the names are too long for one URL.
  const { edges } = await getKept(status, "edges", Object.fromEntries(names)).catch(() => ({ edges: [] }));
  const canvas = h("div", { class: "canvas" });
  new ResizeObserver(([{ contentRect }]) => contentRect.width && show(canvas, drawn(nodes, edges, contentRect))).observe(canvas);
  return h("section", { class: "card neighbourhood", "aria-label": "Neighbourhood" },
    h("div", { class: "heading" },
      h("h2", {}, "Neighbourhood"),
      h("p", { class: "legend" }, KINDS.map((kind) => h("span", {}, dot(kind), kind)), h("span", {}, "Larger scores more. Lines join what was tagged together."))),
    canvas);
}

function circles(nodes, width, height) {
  const ofAKind = Math.max(3, Math.min(10, (width * height) / AREA_OF_A_NODE / KINDS.length));
  const some = KINDS.flatMap((kind) => nodes.filter((node) => node.kind === kind).slice(0, ofAKind * (kind === "user" ? 0.7 : 1.25)));
  const best = Math.max(...some.map((node) => (node.seed ? 0 : node.score))) || 1;
  const [largest, letters] = width < 500 ? [18, 15] : [23, 22];
  pen.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
  return some.map((node) => {
    const characters = [...labelOf(node)];
    const text = characters.length > letters ? `${characters.slice(0, letters - 1).join("")}…` : characters.join("");
    const radius = Math.max(4, largest * Math.sqrt(Math.min(1.6, Math.max(0, node.score) / best)));
    return { ...node, text, radius, halfWidth: Math.max(radius, pen.measureText(text).width / 2) + 4 };
  });
}

function strongest(edges, nodes) {
  const byKey = new Map(nodes.map((node) => [keyOf(node), node]));
  const scoreOf = ({ ends: [a, b] }) => a.score + b.score;
  const among = edges
    .map(({ ends, weight }) => ({ ends: ends.map((end) => byKey.get(keyOf(end))), weight }))
    .filter(({ ends }) => ends.every(Boolean))
    .sort((a, b) => b.weight - a.weight || scoreOf(b) - scoreOf(a));
  const kept = new Set(nodes.flatMap((node) => among.filter(({ ends }) => ends.includes(node)).slice(0, EDGES_OF_A_NODE)));
  return [...kept].map((edge) => ({ ...edge, strength: Math.sqrt(edge.weight / among[0].weight) }));
}

function drawn(allNodes, allEdges, { width, height }) {
  const nodes = circles(allNodes, width, height);
  const edges = strongest(allEdges, nodes);
  arrange(nodes, edges, width, height);
  const lines = edges.map(({ ends: [a, b], strength }) =>
    svg("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, "stroke-width": 0.6 + 2.6 * strength }));
  const light = (node) => () => lines.forEach((line, each) => line.classList.toggle("lit", edges[each].ends.includes(node)));
  // The lists hold the same links, so the keyboard does not stop here.
  const mark = (node) =>
    svg("a", { class: `${node.kind}${node.seed ? " seed" : ""}`, tabindex: -1, onpointerenter: light(node), onpointerleave: light(null) },
      svg("title", {}, `${labelOf(node)}: ${figure(node.score)}`),
      node.seed && svg("circle", { class: "ring", cx: node.x, cy: node.y, r: node.radius + 3 }),
      svg("circle", { cx: node.x, cy: node.y, r: node.radius }),
      svg("text", { x: node.x, y: node.y + node.radius + LABEL_HEIGHT - (node.seed ? 0 : 3) }, node.text));
  return svg("svg", { width, height, "aria-hidden": "true" }, lines, nodes.map((node) => leading(mark(node), movedTo(node))));
}
