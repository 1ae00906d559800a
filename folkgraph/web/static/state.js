// All that the page shows follows from the URL's query. A control holds a change, a function from one state to the
// next, and never a state of its own: that would be out of date as soon as another control was used.
import { queryOf } from "./api.js";

export const KINDS = ["tag", "resource", "user"];

export function readState() {
  const query = new URLSearchParams(location.search);
  const seeds = KINDS.map((kind) => [kind, [...new Set(query.getAll(kind))].filter(Boolean)]);
  const others = ["view", "by", "all", "why", "since", "title"].map((name) => [name, query.get(name)]);
  return Object.fromEntries([...seeds, ...others]);
}

export const seedsOf = ({ tag, resource, user }) => ({ tag, resource, user });
export const hasSeeds = (state) => KINDS.some((kind) => state[kind].length);
export const urlOf = (state) => `${location.pathname}?${queryOf(state)}`.replace(/\?$/, "");

const links = new WeakMap();

/** Make an anchor lead to wherever `change` takes the state of the moment. */
export function leading(anchor, change) {
  links.set(anchor, change);
  anchor.setAttribute("href", urlOf(change(readState())));
  anchor.dataset.move = "";
  return anchor;
}

export function updateLinks() {
  for (const anchor of document.querySelectorAll("a[data-move]")) if (links.has(anchor)) leading(anchor, links.get(anchor));
}

function setUrl(url, method) {
  if (new URL(url, location).href !== location.href) history[method](null, "", url);
  updateLinks();
}

export function visit(url, method = "pushState") {
  setUrl(url, method);
  dispatchEvent(new Event("moved"));
}

export const go = (change, method) => visit(urlOf(change(readState())), method);

/** Change the URL for something that the page already shows. */
export const remember = (state) => setUrl(urlOf(state), "replaceState");

export const having = (fields) => (state) => ({ ...state, ...fields });
export const movedTo = ({ kind, name }) => (state) => ({ by: hasSeeds(state) && !state.view ? state.by : null, [kind]: [name] });
export const withSeed = ({ kind, name }) => (state) => ({ ...state, why: null, [kind]: [...new Set([...state[kind], name])] });

/** The URL may spell a seed another way than the server does: that is `given`. */
export const withoutSeed = ({ kind, given }) => (state) => ({ ...state, why: null, [kind]: state[kind].filter((name) => name !== given) });
