// Pieces that several views share.
import { h } from "./dom.js";
import { go, movedTo, urlOf, withoutSeed } from "./state.js";

export const HEADINGS = { tag: "Tags", resource: "Resources", user: "Users" };

export const keyOf = ({ kind, name }) => `${kind}:${name}`;
export const labelOf = ({ kind, name, title }) => title ?? (kind === "user" && /^\d+$/.test(name) ? `user ${name}` : name);
export const nodesOf = (lists, kind) => (lists[`${kind}s`] ?? []).map((entry) => ({ ...entry, kind }));
export const count = (number, noun) => `${number.toLocaleString("en")}\u00a0${noun}${number === 1 ? "" : "s"}`;

export function figure(score) {
  const tiny = score !== 0 && Math.abs(score) < 1e-5;
  return (tiny ? score.toExponential(1) : score.toPrecision(3)).replace(/^-/, "−");
}

export const dot = (kind) => h("span", { class: `dot ${kind}`, role: "img", "aria-label": kind });
export const bar = (share) => h("span", { class: "bar", "--share": Math.max(0, share) || 0 });
export const link = (state, attributes, ...children) =>
  h("a", { href: urlOf(state), "data-move": true, ...attributes }, children);

export function nodeLink(state, node) {
  const title = node.title ? `${node.title} (${node.name})` : node.name;
  return link(movedTo(state, node), { class: "name", dir: "auto", title }, labelOf(node));
}

/** Only a resource whose name is an http(s) address leads out of the explorer. */
export function outsideLink({ kind, name }) {
  if (kind !== "resource" || !/^https?:\/\/\S+$/i.test(name)) return null;
  const label = `Open ${name}`;
  return h("a", { class: "icon", href: name, target: "_blank", rel: "noopener noreferrer", title: label, "aria-label": label }, "↗");
}

export const iconButton = (text, label, attributes) =>
  h("button", { type: "button", class: "icon", title: label, "aria-label": label, ...attributes }, text);

export const chip = (node, remove) =>
  h("span", { class: `chip ${node.kind}` },
    dot(node.kind),
    h("bdi", {}, labelOf(node)),
    outsideLink(node),
    iconButton("×", `Remove ${labelOf(node)}`, { onclick: remove }));

/** The URL may spell a seed another way than the server does, so the chips start from the server's seeds. */
export function seedChips(state, seeds) {
  const names = (kind) => seeds.filter((seed) => seed.kind === kind).map((seed) => seed.name);
  const spelt = { ...state, tag: names("tag"), resource: names("resource"), user: names("user") };
  return seeds.map((seed) => chip(seed, () => go(urlOf(withoutSeed(spelt, seed)))));
}
