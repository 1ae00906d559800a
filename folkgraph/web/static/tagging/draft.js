// The post being written. The URL holds what fits there, and the tab's storage all of it, so that it outlasts a move.
import { readState, remember, urlOf } from "../state.js";

const KEY = "folkgraph-draft";

export const BLANK = {
  resource: "",
  title: "",
  text: "",
  added: [], // The post's tags are those that are saved, without `removed`, with these.
  removed: [], // So saving never takes away a tag that the form did not show.
  typing: "", // a tag that is not yet a chip
  editing: false, // whether the title and text of a known resource are to change
  meantNew: {}, // by kind, the name that is to be made although known ones are like it
};

const stored = () => JSON.parse(sessionStorage.getItem(KEY));
const stateOf = ({ user, resource, title, added, by }) => ({ view: "tag", user, resource, title, tag: added, by });
const hasWork = ({ resource, title, text, added, typing }) => resource || title || text || added.length || typing;

export function openDraft({ user, resource, title, tag, by }) {
  const linked = { ...BLANK, user: user[0] ?? "", resource: resource[0] ?? "", title: title ?? "", added: tag, by };
  const kept = stored();
  return kept && urlOf(stateOf(kept)) === urlOf(stateOf(linked)) ? kept : linked;
}

export function keepDraft(draft) {
  sessionStorage.setItem(KEY, JSON.stringify(draft));
  if (readState().view === "tag") remember(stateOf(draft));
}

/** The way to the form: back to the draft if there is one, or else to the user and resource of the topic. */
export function toDraft(state) {
  const kept = stored();
  if (state.view === "tag") return state;
  if (kept && hasWork(kept)) return stateOf(kept);
  return { view: "tag", user: state.user[0] ?? kept?.user, resource: state.resource[0], by: kept?.by };
}

export const tagsOf = ({ added, removed }, saved) => [...new Set([...saved.filter((tag) => !removed.includes(tag)), ...added])];
