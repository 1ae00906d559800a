// Why one name is where it is: first in counts of tagging, then as the parts of its score.
import { getKept } from "../api.js";
import { failure, h } from "../dom.js";
import { bar, count, dot, joined, keyOf, labelOf, nodeLink, quoted, times, whole } from "../parts.js";

const NEIGHBOURS = 5;
const NAMED_SEEDS = 3;
const SHORT_NAME = /^[^?]{1,30}$/u; // one that reads well inside a question

const people = (number) => count(number, "person", "people");
const named = (node) => (node.kind === "tag" ? quoted(node.name) : h(node.title ? "cite" : "span", { dir: "auto" }, labelOf(node)));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// What a count means, by the kinds of the two names that it ties together: as a sentence, and beside the other's name.
const SENTENCES = {
  "resource tag": (n, resource, tag) => [people(n), " tagged ", resource, " ", tag],
  "resource user": (n, resource, user) => [user, " gave ", resource, ` ${count(n, "tag")}`],
  "tag user": (n, tag, user) => [user, " put ", tag, ` on ${count(n, "resource")}`],
  "tag tag": (n, one, other) => [count(n, "resource has", "resources have"), " both ", one, " and ", other],
  "user user": (n, one, other) => [one, " and ", other, ` tagged ${whole(n)} of the same resources`],
  "resource resource": (n, one, other) => [one, " and ", other, ` have ${count(n, "tag")} in common`],
};
const PHRASES = {
  "resource tag": (n) => `${people(n)} gave it this tag`,
  "resource user": (n) => `gave it ${count(n, "tag")}`,
  "tag resource": (n) => `${people(n)} gave it this tag`,
  "tag user": (n) => `put this tag on ${count(n, "resource")}`,
  "user tag": (n) => `they put it on ${count(n, "resource")}`,
  "user resource": (n) => `they gave it ${count(n, "tag")}`,
};
const TOTALS = { tag: "was given", resource: "got a tag", user: "gave a tag" };

/** `key` is "kind:name". */
export async function explanationPanel(key, topic) {
  const [kind, ...name] = key.split(":");
  const variant = topic.by === "adapted-pagerank" ? topic.by : null;
  const content = await getKept(topic.status, "explain", { ...topic.seeds.fields, kind, name: name.join(":"), variant, neighbours: NEIGHBOURS })
    .then((node) => drawn(node, topic), (error) => [h("h2", {}, "Why is it here?"), failure(error)]);
  return h("section", { class: "card why", "aria-label": "Explanation" }, content);
}

function drawn(node, topic) {
  const { by, seeds, status, allTags } = topic;
  const position = by === "degree" ? node.counts.degree_position : node.counts.position;
  const scope = by === "degree" ? "by use" : seeds.known.length ? "for this topic" : "overall";
  const narrowed = allTags && node.kind !== "tag" && " (with or without all of the tags)";
  const standing = [`is number ${whole(position)} of ${count(status[`${node.kind}s`], node.kind)} ${scope}`, narrowed];
  const total = `${TOTALS[node.kind]} ${times(node.counts.assignments)} in all`;
  const { caption, rows } = by === "degree" ? counted(node) : flowing(node, topic);
  return [
    h("h2", {}, SHORT_NAME.test(labelOf(node)) ? ["Why ", h("bdi", {}, labelOf(node)), "?"] : "Why is it here?"),
    h("p", { class: "story" }, named(node), " ", standing, `, and ${total}. `, by !== "degree" && ties(node, seeds.known)),
    h("p", { class: "muted" }, caption),
    h("ul", { class: "parts" }, rows),
  ];
}

function ties(node, seeds) {
  if (seeds.some((seed) => keyOf(seed) === keyOf(node))) return "You chose it for the topic.";
  const direct = node.counts.shared.filter((tie) => tie.count && seeds.some((seed) => keyOf(seed) === keyOf(tie)));
  if (!direct.length) return seeds.length > 0 && "Its ties to the topic are all indirect.";
  return direct.sort((a, b) => b.count - a.count).slice(0, NAMED_SEEDS).map((tie) => {
    const pair = [node, tie].sort((a, b) => a.kind.localeCompare(b.kind));
    return [SENTENCES[pair.map(({ kind }) => kind).join(" ")](tie.count, ...pair.map(named)), ". "];
  });
}

function row(label, how, share, kind = "") {
  const percent = share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
  return h("li", { class: kind }, h("span", { class: "label" }, label, h("small", {}, how)), bar(share), h("span", { class: "figure" }, percent));
}

const tieRow = (node, tie, share) =>
  row(joined([dot(tie.kind), nodeLink(tie)], " "), PHRASES[`${node.kind} ${tie.kind}`](tie.count), share, tie.kind);

const counted = (node) => ({
  caption: "Most often with these:",
  rows: node.counts.closest.map((tie) => tieRow(node, tie, tie.count / node.counts.assignments)),
});

/** Shares are of what raises the score, so they lie between 0 and 100% also where something else lowers it. */
function flowing(node, { by, seeds }) {
  const { neighbours, other_neighbours, preference } = node.explanation;
  if (node.score <= 0) return { caption: "The topic does not raise it: its ties to everything else are stronger.", rows: [] };
  const raising = neighbours.filter(({ score }) => score > 0);
  const total = sum([...raising.map(({ score }) => score), Math.max(0, other_neighbours), Math.max(0, preference)]);
  const tieTo = (neighbour) => node.counts.shared.find((tie) => keyOf(tie) === keyOf(neighbour));
  const chosen = seeds.known.some((seed) => keyOf(seed) === keyOf(node));
  const own = chosen ? ["Your choice", "it is part of the topic"] : ["An even start", "everything gets the same"];
  return {
    caption: by === "folkrank" ? "The topic raises it by way of these:" : "Its score comes by way of these:",
    rows: [
      preference > 0 && row(...own, preference / total),
      raising.map((neighbour) => tieRow(node, tieTo(neighbour), neighbour.score / total)),
      other_neighbours / total >= 0.005 && row("The rest", "all its other ties together", other_neighbours / total),
    ],
  };
}
