// The frame around the views: the token, the search, moving about and the server's state.
import { get, newestOnly } from "./api.js";
import { combobox } from "./combobox.js";
import { button, failure, form, h, notice, show } from "./dom.js";
import { exploreView } from "./explore/view.js";
import { mergesView } from "./merges.js";
import { count, link } from "./parts.js";
import { KINDS, go, hasSeeds, movedTo, readState, seedsOf, updateLinks, visit, withSeed } from "./state.js";
import { toDraft } from "./tagging/draft.js";
import { taggingView } from "./tagging/view.js";
import { keepToken, takeTokenFromLink, token } from "./token.js";
import { trendsView } from "./trends.js";

const topicOf = (state) => (state.view === "tag" ? { tag: [], resource: [], user: [] } : seedsOf(state));
// `make(state, status)` gives the view's `element`, and may give the tab's `title` and what to do once it is `shown`.
const VIEWS = new Map([
  [null, { label: "Explore", make: exploreView, change: topicOf }],
  ["tag", { label: "Tag this", make: taggingView, change: toDraft }],
  ["trends", { label: "Trends", make: trendsView, change: (state) => ({ view: "trends", ...topicOf(state) }) }],
  ["merges", { label: "Merges", make: mergesView, change: () => ({ view: "merges" }) }],
]);
const STATUS_EVERY_MS = 3000;
const [main, outage] = ["main", "#outage"].map((selector) => document.querySelector(selector));
const newest = newestOnly(main);
let behind = null; // the status behind the view, or null while it shows an error

const search = combobox({
  id: "find",
  kinds: KINDS,
  "aria-label": "Search users, tags and resources",
  placeholder: "Search users, tags and resources",
  hint: "Enter goes there. Shift+Enter adds it to the topic.",
  pick(node, event) {
    const change = event.shiftKey || search.input.dataset.adding ? withSeed(node) : movedTo(node);
    search.input.value = "";
    delete search.input.dataset.adding;
    go((state) => {
      if (state.view === "trends") return { ...change(state), view: "trends", since: state.since };
      return state.view ? movedTo(node)(state) : change(state);
    });
  },
});
search.input.addEventListener("blur", () => delete search.input.dataset.adding);
show(document.querySelector("#search"), search.element, h("kbd", { "aria-hidden": "true" }, "/"));

async function readStatus() {
  try {
    const status = await get("status");
    const { database, as_of } = status.freshness;
    const time = new Date(as_of).toLocaleTimeString();
    const [users, tags, resources] = ["user", "tag", "resource"].map((noun) => count(status[`${noun}s`], noun));
    show(document.querySelector("#counts"), `${users} · ${resources} · ${tags}, given ${count(status.assignments, "time")}`);
    show(document.querySelector("#freshness"), `As of ${time}`);
    outage.textContent = `Neo4j cannot be reached. This is the data as of ${time}, and nothing can be saved for now.`;
    outage.hidden = database === "up";
    return status;
  } catch (error) {
    outage.textContent = error.message;
    outage.hidden = !behind;
    throw error;
  }
}

function tokenForm() {
  const input = h("input", { id: "token", type: "password", autocomplete: "off", required: true, "data-key": "token" });
  const submit = () => {
    keepToken(input.value);
    render();
  };
  return notice("This server needs its token",
    h("p", {}, "Paste the link that ", h("code", {}, "folkgraph serve"), " printed, or the token alone."),
    token() && failure(new Error("That token was refused. The server may have made a new one when it last started.")),
    form(submit, { class: "inline" }, h("label", { for: "token" }, "Link or token"), input, h("button", { class: "primary" }, "Open")));
}

const emptyNotice = () =>
  notice("Nothing is tagged yet",
    h("p", {}, "Run ", h("code", {}, "folkgraph load FILE"), ", and this page fills by itself. Or start by hand:"),
    link(() => ({ view: "tag" }), { class: "button primary" }, "Add the first post"));

const failureNotice = (error, state) =>
  notice("That did not work",
    failure(error),
    h("div", { class: "inline" },
      button(render, {}, "Try again"),
      hasSeeds(state) && link(({ view }) => ({ view }), { class: "button" }, "Start afresh")));

function present(status, { element, title, shown }) {
  behind = status;
  document.title = [title, "folkgraph"].filter(Boolean).join(" · ");
  search.input.disabled = Boolean(element.querySelector("#token"));
  show(main, element);
  updateLinks();
  shown?.();
}

function render() {
  takeTokenFromLink();
  const state = readState();
  const view = VIEWS.get(state.view) ?? VIEWS.get(null);
  show(document.querySelector("nav"), [...VIEWS.values()].map(({ label, change }) =>
    link(change, { "aria-current": label === view.label && "page", "data-key": label }, label)));
  updateLinks();
  newest(
    async () => {
      const status = await readStatus();
      return [status, status.assignments || state.view === "tag" ? await view.make(state, status) : { element: emptyNotice() }];
    },
    ([status, made]) => present(status, made),
    (error) => error.status === 401 || present(null, { element: failureNotice(error, state) }),
  );
}

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[data-move]");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(anchor.getAttribute("href"));
  if (!anchor.dataset.key) scrollTo(0, 0);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select, textarea")) return;
  event.preventDefault();
  search.input.focus();
});
addEventListener("moved", render);
addEventListener("popstate", render);
addEventListener("refused", () => present(null, { element: tokenForm() }));
setInterval(async () => {
  const status = behind && !document.hidden && (await readStatus().catch(() => null));
  if (status?.assignments && behind?.assignments === 0 && readState().view !== "tag") render();
}, STATUS_EVERY_MS);
render();
