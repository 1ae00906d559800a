// A score as the flows that add up to it.
import { get, newestOnly } from "./api.js";
import { failure, h, show, svg } from "./dom.js";
import { dot, figure, labelOf, nodeLink } from "./parts.js";
import { seedsOf } from "./state.js";

const NEIGHBOURS = 7;
const LINES_OF_ALL_GAINS = 3.4;
const SOURCES = { tag: "seed tags", user: "seed users", resource: "seed resources", baseline: "global rank" };

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function explanationPanel(state, by) {
  const element = h("section", { class: "card why", "aria-label": "Explanation", "aria-live": "polite" });
  const newest = newestOnly();

  function explain(key) {
    if (by === "degree") {
      const text = "Degree only counts assignments, so no weight flows from one node to another. Switch the method to see flows.";
      return show(element, h("h2", {}, "Why this score?"), h("p", { class: "muted" }, text));
    }
    const [kind, ...name] = key.split(":");
    const variant = by === "folkrank" ? null : by;
    return newest(
      () => get("explain", { ...seedsOf(state), kind, name: name.join(":"), variant, neighbours: NEIGHBOURS }),
      (node) => show(element, drawn(state, node)),
      (error) => show(element, h("h2", {}, "Why this score?"), failure(error)),
    );
  }
  return { element, explain };
}

function drawn(state, node) {
  const { neighbours, other_neighbours, preference, shares } = node.explanation;
  const flows = measured([
    ...neighbours.map((each) => ({ ...each, label: [dot(each.kind), nodeLink(state, each)] })),
    { score: other_neighbours, label: h("span", { class: "muted" }, "all other neighbours") },
    { score: preference, label: h("span", { class: "muted" }, preference < 0 ? "for not being a seed" : "its own preference") },
  ]);
  const percent = (part) => `${((100 * part) / node.score).toFixed(1).replace("-", "−")}%`;
  const amount = node.score > 0 ? percent : figure;
  const parts = Object.entries(shares);
  return [
    h("h2", {}, "Why ", h("bdi", { class: `subject ${node.kind}` }, labelOf(node)), ` scores ${figure(node.score)}`),
    h("p", { class: "muted" }, "Neighbours pass on weight by the assignments they share with it. These flows add up to the score."),
    h("div", { class: "flows" },
      h("ul", { "--rows": flows.map(({ row }) => `${row}fr`).join(" ") }, flows.map(({ label, score }) =>
        h("li", {}, h("span", { class: "label" }, label), h("span", { class: "figure", title: figure(score) }, amount(score))))),
      ribbons(flows, node.kind)),
    parts.length > 1 && h("div", { class: "shares" },
      h("div", { class: "stack" }, parts.map(([source, share]) => h("span", { class: source, "--share": Math.max(0, share / Math.abs(node.score)) * 100 }))),
      h("p", {}, parts.map(([source, share]) => h("span", {}, h("span", { class: `dot ${source}` }), `${amount(share)} from ${SOURCES[source]}`)))),
  ];
}

/** One band for each row of the list beside it, as wide as its flow. A negative flow is a dashed line. */
function ribbons(flows, kind) {
  const [height, total] = [sum(flows.map(({ row }) => row)), sum(flows.map(({ width }) => width))];
  const top = (height - total) / 2;
  let [above, end] = [0, top];
  const bands = flows.map(({ row, width, kind = "baseline" }) => {
    const start = above + (row - width) / 2;
    const upper = `M0 ${start}C50 ${start} 45 ${end} 95 ${end}`;
    [above, end] = [above + row, end + width];
    const lower = `V${end}C45 ${end} 50 ${start + width} 0 ${start + width}Z`;
    return svg("path", width ? { class: `band ${kind}`, d: upper + lower } : { class: "loss", d: upper });
  });
  return svg("svg", { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    bands, svg("rect", { class: kind, x: 95, y: top, width: 5, height: total }));
}

/** Add the `width` of each flow's band and the height of its `row`, in lines of text. */
function measured(flows) {
  const gains = sum(flows.map(({ score }) => Math.max(0, score)));
  return flows.map((flow) => {
    const width = flow.score > 0 ? Math.max(0.03, (LINES_OF_ALL_GAINS * flow.score) / gains) : 0;
    return { ...flow, width, row: Math.max(1, width + 0.15) };
  });
}
