// All that the page shows follows from the URL's query.
import { queryOf } from "./api.js";

export const KINDS = ["tag", "resource", "user"];

export function readState() {
  const query = new URLSearchParams(location.search);
  const seeds = KINDS.map((kind) => [kind, [...new Set(query.getAll(kind))].filter(Boolean)]);
  const others = ["view", "by", "why", "since", "title"].map((name) => [name, query.get(name)]);
  return Object.fromEntries([...seeds, ...others]);
}

export const seedsOf = ({ tag, resource, user }) => ({ tag, resource, user });
export const hasSeeds = (state) => KINDS.some((kind) => state[kind].length);
export const urlOf = (state) => `${location.pathname}?${queryOf(state)}`.replace(/\?$/, "");

export function go(url) {
  if (new URL(url, location).href !== location.href) history.pushState(null, "", url);
  dispatchEvent(new Event("moved"));
}

/** Change the URL for something that the page already shows. */
export const remember = (state) => history.replaceState(null, "", urlOf(state));

export const movedTo = (state, { kind, name }) => ({ by: hasSeeds(state) && !state.view ? state.by : null, [kind]: [name] });
export const withSeed = (state, { kind, name }) => ({ ...state, why: null, [kind]: [...state[kind], name] });
export const withoutSeed = (state, { kind, name }) => ({
  ...state,
  why: null,
  [kind]: state[kind].filter((other) => other !== name),
});
