// Pieces that several views share.
import { button, h } from "./dom.js";
import { leading, movedTo } from "./state.js";

const LONG_NAME = 45; // characters
export const HEADINGS = { tag: "Tags", resource: "Resources", user: "Users" };

export const keyOf = ({ kind, name }) => `${kind}:${name}`;
export const labelOf = ({ kind, name, title }) => title ?? (kind === "user" && /^\d+$/.test(name) ? `user ${name}` : name);
export const nodesOf = (lists, kind) => (lists[`${kind}s`] ?? []).map((entry) => ({ ...entry, kind }));
export const isAddress = (name) => /^https?:\/\/\S+$/i.test(name);

export const whole = (number) => number.toLocaleString("en");
export const count = (number, noun, plural = `${noun}s`) => `${whole(number)}\u00a0${number === 1 ? noun : plural}`;
export const times = (number) => (number === 1 ? "once" : count(number, "time"));
export const quoted = (text) => ["“", h("bdi", {}, text), "”"];
export const joined = (parts, between) => parts.filter(Boolean).map((part, position) => [position > 0 && between, part]);

export function figure(score) {
  const tiny = score !== 0 && Math.abs(score) < 1e-5;
  return (tiny ? score.toExponential(1) : score.toPrecision(3)).replace(/^-/, "−");
}

export const dot = (kind) => h("span", { class: `dot ${kind}`, role: "img", "aria-label": kind });
export const bar = (share) => h("span", { class: "bar", "--share": Math.max(0, share) || 0 });
export const link = (change, attributes, ...children) => leading(h("a", attributes, children), change);

export const nodeLink = (node) =>
  link(movedTo(node), { class: labelOf(node).length > LONG_NAME ? "name long" : "name", dir: "auto", title: node.title && `${node.title} (${node.name})` }, labelOf(node));

/** Only a resource whose name is an http(s) address leads out of the explorer. */
export function outsideLink({ kind, name }) {
  if (kind !== "resource" || !isAddress(name)) return null;
  const label = `Open ${name}`;
  return h("a", { class: "icon", href: name, target: "_blank", rel: "noopener noreferrer", title: label, "aria-label": label }, "↗");
}

export const iconButton = (text, label, key, onclick) =>
  button(onclick, { class: "icon", title: label, "aria-label": label, "data-key": key }, text);

export const chip = (node, remove) =>
  h("span", { class: `chip ${node.kind}` },
    dot(node.kind),
    h("bdi", {}, labelOf(node)),
    outsideLink(node),
    iconButton("×", `Remove ${labelOf(node)}`, `chip:${keyOf(node)}`, remove));

export const card = (kind, heading, ...content) =>
  h("section", { class: `card ${kind}`, "aria-label": heading }, h("h2", {}, dot(kind), heading), content);
