// The frame around the views: the token, the search, moving about and the server's state.
import { get, hasToken, keepToken, newestOnly, takeTokenFromLink } from "./api.js";
import { combobox } from "./combobox.js";
import { failure, h, notice, show } from "./dom.js";
import { exploreView } from "./explore.js";
import { count, link } from "./parts.js";
import { KINDS, go, hasSeeds, movedTo, readState, seedsOf, urlOf, withSeed } from "./state.js";
import { taggingView } from "./tagging.js";
import { trendsView } from "./trends.js";

const VIEWS = new Map([
  [null, { label: "Explore", make: exploreView }],
  ["tag", { label: "Tag this", make: taggingView }],
  ["trends", { label: "Trends", make: trendsView }],
]);
const STATUS_EVERY_MS = 3000;
const main = document.querySelector("main");
const newest = newestOnly();
let shown = null; // the status behind the view, or null while it shows an error

const search = combobox({
  id: "find",
  kinds: KINDS,
  "aria-label": "Search users, tags and resources",
  placeholder: "Search users, tags and resources",
  hint: "Enter goes there. Shift+Enter adds it to the seeds.",
  pick(node, event) {
    const state = readState();
    const view = state.view === "trends" ? { view: "trends", since: state.since } : { view: null };
    const adding = event.shiftKey || search.input.dataset.adding;
    search.input.value = "";
    delete search.input.dataset.adding;
    go(urlOf({ ...(adding ? withSeed(state, node) : movedTo(state, node)), ...view }));
  },
});
search.input.addEventListener("blur", () => delete search.input.dataset.adding);
show(document.querySelector("#search"), search.element, h("kbd", { "aria-hidden": "true" }, "/"));

async function readStatus() {
  const outage = document.querySelector("#outage");
  try {
    const status = await get("status");
    const { database, as_of } = status.freshness;
    const time = new Date(as_of).toLocaleTimeString();
    const sizes = ["assignment", "user", "tag", "resource"].map((noun) => count(status[`${noun}s`], noun));
    show(document.querySelector("#counts"), sizes.join(" · "));
    show(document.querySelector("#freshness"), `As of ${time}`);
    outage.textContent = `Neo4j cannot be reached. This is the data as of ${time}, and nothing can be saved for now.`;
    outage.hidden = database === "up";
    return status;
  } catch (error) {
    outage.textContent = error.message;
    outage.hidden = !shown;
    throw error;
  }
}

function tokenForm() {
  const input = h("input", { id: "token", type: "password", autocomplete: "off", required: true, "data-key": "token" });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(input.value);
    render();
  };
  return notice("This server needs its token",
    h("p", {}, "Open the link that ", h("code", {}, "folkgraph serve"), " printed, or paste the token. It stays in this tab."),
    hasToken() && failure(new Error("That token was refused.")),
    h("form", { class: "inline", onsubmit }, h("label", { for: "token" }, "Token"), input, h("button", { class: "primary" }, "Open")));
}

const emptyNotice = () =>
  notice("Nothing is tagged yet",
    h("p", {}, "Run ", h("code", {}, "folkgraph load FILE"), ", and this page fills by itself. Or start by hand:"),
    link({ view: "tag" }, { class: "button primary" }, "Add the first post"));

function failureNotice(error, state) {
  if (error.status === 401) return tokenForm();
  return notice(error.status === 404 ? "Not found" : "That did not work",
    failure(error),
    h("div", { class: "inline" },
      error.status !== 404 && h("button", { onclick: render }, "Try again"),
      hasSeeds(state) && link({ view: state.view }, { class: "button" }, "Clear the seeds")));
}

function render() {
  takeTokenFromLink();
  const state = readState();
  if (!VIEWS.has(state.view)) state.view = null;
  const { label, make } = VIEWS.get(state.view);
  document.title = `${KINDS.flatMap((kind) => state[kind]).join(", ") || label} · folkgraph`;
  show(document.querySelector("nav"), [...VIEWS].map(([view, { label }]) =>
    link({ view, ...seedsOf(readState()) }, { "aria-current": view === state.view && "page", "data-key": label }, label)));
  main.setAttribute("aria-busy", "true");
  const finish = (status, content) => {
    shown = status;
    search.input.disabled = !status && Boolean(content.querySelector("#token"));
    show(main, content);
    main.setAttribute("aria-busy", "false");
  };
  newest(
    async () => {
      const status = await readStatus();
      return [status, status.assignments || state.view === "tag" ? await make(state, status) : emptyNotice()];
    },
    ([status, content]) => finish(status, content),
    (error) => finish(null, failureNotice(error, state)),
  );
}

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[data-move]");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(anchor.getAttribute("href"));
  if (!anchor.dataset.key) scrollTo(0, 0);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  search.input.focus();
});
addEventListener("moved", render);
addEventListener("popstate", render);
setInterval(async () => {
  const status = shown && !document.hidden && (await readStatus().catch(() => null));
  if (status?.assignments && shown?.assignments === 0 && readState().view !== "tag") render();
}, STATUS_EVERY_MS);
render();
