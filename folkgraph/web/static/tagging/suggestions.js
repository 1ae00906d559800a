// Tags for the draft, and why each one fits.
import { newestOnly, send } from "../api.js";
import { button, failure, h, show } from "../dom.js";
import { bar, joined, labelOf, quoted } from "../parts.js";

const K = 8;
const STEERING_TAGS = 100; // the API's limit
const METHODS = {
  folkrank: ["FolkRank", "Tags with close ties to this user, this resource, its words and the tags so far."],
  "folkrank-per-kind": ["FolkRank, kinds balanced", "As FolkRank, with users, tags and resources given an equal say."],
  "folkrank-degree": ["FolkRank, against use", "As FolkRank, measured against how much each tag is used."],
  "adapted-pagerank": ["Adapted PageRank", "As FolkRank, but being popular counts too."],
  popular: ["Most used", "The tags that are given most, whatever the post."],
  "popular-user": ["Most used by this user", "The tags that this user gives most."],
  "popular-resource": ["Most used on this resource", "The tags that this resource gets most."],
  mix: ["Most used by both", "The tags that this resource gets most, mixed with those that this user gives most."],
  cf: ["Similar users", "The tags that users like this one gave to this resource."],
  bll: ["Recently used", "The tags that this user gave lately, with those that this resource gets most."],
  learned: ["Learned", "A model of past posts chooses. It needs folkgraph train to have been run."],
};

export function suggestionsCard(status, by, change, add) {
  const wording = (name) => METHODS[name] ?? [name, ""];
  const onchange = () => change({ by: method.value === status.method ? null : method.value });
  const method = h("select", { "aria-label": "Suggest by", onchange },
    status.methods.map((name) => h("option", { value: name }, wording(name)[0])));
  method.value = status.methods.includes(by) ? by : status.method;
  const [about, content] = [h("p", { class: "hint" }), h("div")];
  const newest = newestOnly(content);

  /** Reasons take longer than the list, so they follow it. They are facts of the post, and hold for any method. */
  async function follow(post, tags) {
    const query = { ...post, tag: tags.slice(-STEERING_TAGS), k: K };
    let answer;
    about.textContent = wording(method.value)[1];
    await newest(
      () => send("POST", "recommend", { ...query, method: method.value }),
      (found) => show(content, listed((answer = found), tags, add)),
      (error) => show(content, failure(error)),
    );
    if (!answer?.tags.length || answer.global) return;
    const explained = send("POST", "recommend", { ...query, method: "folkrank", candidate: answer.tags.map(({ name }) => name), explain: true });
    const list = content.firstChild;
    const { tags: reasons } = await explained.catch(() => ({ tags: [] })); // the list stands without them
    for (const place of list.querySelectorAll("small")) {
      const reason = reasons.find(({ name }) => name === place.dataset.tag);
      show(place, reason && reasonOf(reason.explanation, post));
    }
  }
  const element = h("section", { class: "card tag suggesting", "aria-label": "Suggestions" },
    h("div", { class: "heading" }, h("h2", {}, "Suggestions"), method), about, content);
  return { element, follow };
}

function listed(answer, chosen, add) {
  const tags = answer.tags.filter(({ name, score }) => score !== 0 && !chosen.includes(name));
  const row = ({ name, score }, position) =>
    h("li", {},
      button(() => add([name]), { "data-key": `suggestion:${name}`, "aria-label": `Add ${name}`, "aria-describedby": `reason-${position}` },
        h("span", { class: "label" }, h("bdi", {}, name), h("small", { id: `reason-${position}`, "data-tag": name })),
        bar(score / Math.abs(tags[0].score))));
  const note = !tags.length ? "There is nothing more to suggest." : answer.global && "Nothing about this post is known yet, so these are the best tags overall.";
  return [h("ol", { class: "suggestions" }, tags.map(row)), note && h("p", { class: "hint" }, note)];
}

function reasonOf({ text, neighbours }, { user, resource }) {
  const tied = (kind, name) => neighbours.some((each) => each.kind === kind && each.name === name);
  const [similar] = text?.similar ?? [];
  const nearest = neighbours.find(({ score }) => score > 0);
  const reasons = [
    text?.mentioned_in.length && `named in the ${text.mentioned_in.join(" and ")}`,
    tied("resource", resource) && "given to this resource before",
    text?.words.length && !text.mentioned_in.length && ["often comes with ", joined(text.words.map(quoted), ", ")],
    text?.host && ["common on ", h("bdi", {}, text.host)],
    tied("user", user) && "used by this user",
  ].filter(Boolean);
  if (reasons.length) return joined(reasons.slice(0, 2), "; ");
  if (similar) return ["on the similar ", quoted(labelOf(similar))];
  return nearest ? ["tied to this post by way of ", h("bdi", {}, labelOf(nearest))] : "no close tie to this post";
}
