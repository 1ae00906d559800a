// What rose and what fell since a date.
import { get } from "./api.js";
import { form, h, notice } from "./dom.js";
import { HEADINGS, bar, card, link, nodeLink, nodesOf, outsideLink, whole } from "./parts.js";
import { readSeeds, seedBar, unknownSeeds } from "./seeds.js";
import { KINDS, go, having } from "./state.js";

const DAY_MS = 86_400_000;
const dayOf = (time) => new Date(time).toISOString().slice(0, 10);

/** A year before the last assignment, or half way through a shorter history. */
function usualDate({ first_time, last_time }) {
  const [first, last] = [first_time, last_time].map(Date.parse);
  return dayOf(Math.max(last - 365 * DAY_MS, (first + last) / 2, first + DAY_MS));
}

export async function trendsView(state, status) {
  if (!status.first_time) {
    const reason = h("p", {}, "This data does not say when its tags were given. Load a file with a time column.");
    return { title: "Trends", element: notice("Trends need times", reason) };
  }
  const [seeds, since] = [await readSeeds(state), state.since ?? usualDate(status)];
  const date = h("input", { id: "since", type: "date", value: since, required: true, "data-key": "since" });
  const element = h("div", { class: "view" },
    h("div", { class: "toolbar" },
      seedBar(seeds.known.length ? "Trends in" : "Trends overall", seeds),
      form(() => go(having({ since: date.value })), { class: "inline" },
        h("label", { for: "since" }, "Since"), date, h("button", { "data-key": "compare" }, "Compare")),
      h("p", { class: "muted" }, "Positions before that date, and now. A move counts for more near the top.")),
    unknownSeeds(seeds),
    await compared(seeds, since, status));
  return { element, title: seeds.label ? `Trends in ${seeds.label}` : "Trends" };
}

async function compared(seeds, since, status) {
  const usual = usualDate(status);
  const nothing = (reason) =>
    h("p", { class: "warning", role: "alert" }, reason, " ", since !== usual && link(having({ since: null }), {}, `Compare with ${usual}`));
  if (Date.parse(since) > Date.parse(status.last_time)) {
    return nothing(`Nothing has been tagged since ${since}: the last tag was given on ${dayOf(status.last_time)}.`);
  }
  const answer = await get("trends", { ...seeds.fields, since, k: 8 }).catch((error) => {
    if (error.status !== 422) throw error;
    return { error };
  });
  if (answer.error) return nothing(answer.error.message);
  const lists = KINDS.map((kind) => [moves("Rising", nodesOf(answer.rising, kind)), moves("Falling", nodesOf(answer.falling, kind))]);
  if (!lists.flat().some(Boolean)) return nothing(`Too little has been tagged since ${since} to change any position.`);
  return h("div", { class: "lists" }, KINDS.map((kind, each) =>
    card(kind, HEADINGS[kind], lists[each].some(Boolean) ? lists[each] : h("p", { class: "muted" }, `No ${kind} has changed its position.`))));
}

function moves(direction, nodes) {
  const row = (node) =>
    h("li", {},
      h("span", { class: "label" }, nodeLink(node), outsideLink(node)),
      bar(node.score / nodes[0].score),
      h("span", { class: "figure" }, `${node.before ? whole(node.before) : "new"} → `, h("b", {}, whole(node.after))));
  return nodes.length > 0 && [h("h3", {}, direction), h("ol", { class: `ranking moves ${direction.toLowerCase()}` }, nodes.map(row))];
}
