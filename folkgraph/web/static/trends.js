// What rose and what fell since a date.
import { get } from "./api.js";
import { failure, h, notice } from "./dom.js";
import { HEADINGS, bar, dot, link, nodeLink, nodesOf, outsideLink, seedChips } from "./parts.js";
import { KINDS, go, hasSeeds, seedsOf, urlOf } from "./state.js";

const DAY_MS = 86_400_000;
const dayOf = (time) => new Date(time).toISOString().slice(0, 10);

/** A year before the last assignment, or half way through a shorter history. */
function usualDate({ first_time, last_time }) {
  const [first, last] = [first_time, last_time].map(Date.parse);
  return dayOf(Math.max(last - 365 * DAY_MS, (first + last) / 2, first + DAY_MS));
}

export async function trendsView(state, status) {
  if (!status.first_time) {
    return notice("Trends need times", h("p", {}, "These assignments do not say when they were made. Load a file with a time column."));
  }
  const since = state.since ?? usualDate(status);
  const answer = await get("trends", { ...seedsOf(state), since, k: 8 }).catch((error) => {
    if (error.status !== 422) throw error;
    return { error, seeds: [] };
  });
  const date = h("input", { id: "since", type: "date", value: since, required: true, "data-key": "since" });
  const onsubmit = (event) => {
    event.preventDefault();
    go(urlOf({ ...state, since: date.value }));
  };
  return h("div", { class: "view" },
    h("div", { class: "toolbar" },
      h("div", { class: "seeds" }, h("h1", {}, hasSeeds(state) ? "Trends in" : "Trends overall"), seedChips(state, answer.seeds)),
      h("form", { class: "inline", onsubmit }, h("label", { for: "since" }, "Since"), date, h("button", { "data-key": "compare" }, "Compare")),
      h("p", { class: "muted" }, "Positions before that date, and now. A move counts for more near the top.")),
    answer.error
      ? notice("Nothing to compare", failure(answer.error), hasSeeds(state) && link({ view: "trends", since }, { class: "button" }, "Clear the seeds"))
      : h("div", { class: "lists" }, KINDS.map((kind) =>
        h("section", { class: `card ${kind}`, "aria-label": HEADINGS[kind] },
          h("h2", {}, dot(kind), HEADINGS[kind]),
          moves(state, "Rising", nodesOf(answer.rising, kind)),
          moves(state, "Falling", nodesOf(answer.falling, kind))))));
}

function moves(state, direction, nodes) {
  const position = (number) => number?.toLocaleString("en") ?? "new";
  const row = (node) =>
    h("li", {},
      h("span", { class: "label" }, nodeLink(state, node), outsideLink(node)),
      bar(node.score / nodes[0].score),
      h("span", { class: "figure" }, `${position(node.before)} → `, h("b", {}, position(node.after))));
  return [
    h("h3", {}, direction),
    nodes.length ? h("ol", { class: `ranking moves ${direction.toLowerCase()}` }, nodes.map(row)) : h("p", { class: "muted" }, "None."),
  ];
}
