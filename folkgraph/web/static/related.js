// Resources that go with a resource, a draft or a user.
import { newestOnly } from "./api.js";
import { failure, h, show } from "./dom.js";
import { card, count, joined, nodeLink, nodesOf, outsideLink } from "./parts.js";

/** `follow(ask)` shows the answer of `ask`, which requests /api/related. */
export function relatedCard(heading) {
  const content = h("div", {}, h("p", { class: "muted" }, "Looking…"));
  const newest = newestOnly(content);
  const follow = (ask) => newest(ask, (answer) => show(content, listed(nodesOf(answer, "resource"))), (error) => show(content, failure(error)));
  return { element: card("resource", heading, content), follow };
}

function listed(resources) {
  if (!resources.length) return h("p", { class: "muted" }, "Nothing is close enough.");
  return h("ol", { class: "related" }, resources.map((node) =>
    h("li", { class: "label" }, nodeLink(node), " ", outsideLink(node), h("small", {}, reasonOf(node)))));
}

function reasonOf({ shared: { tags, words, co_taggers, meaning } }) {
  const sharing = (noun, names) => names.length > 0 && [`same ${noun}: `, joined(names.map((name) => h("bdi", {}, name)), ", ")];
  const reasons = [sharing("tags", tags), sharing("words", words), co_taggers > 0 && `${count(co_taggers, "person", "people")} in common`];
  return reasons.some(Boolean) ? joined(reasons, " · ") : meaning !== null && "close in meaning";
}
