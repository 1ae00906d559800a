// The OpenAPI description as a page, with the examples that scripts/make_http_examples.py recorded.
import { h } from "./dom.js";

const load = async (path) => (await fetch(path)).json();
const [description, examples] = await Promise.all([load("openapi.json"), load("static/reference.json")]);
const resolved = (schema) => (schema.$ref ? description.components.schemas[schema.$ref.split("/").pop()] : schema);

/** What stands in backticks becomes code. */
const prose = (text = "") => text.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));

function typeOf(given) {
  const schema = resolved(given);
  if (schema.anyOf) return typeOf(schema.anyOf[0]);
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.properties) return `{${Object.keys(schema.properties).join(", ")}}`;
  if (schema.items) return `up to ${schema.maxItems.toLocaleString("en")} of ${typeOf(schema.items)}`;
  return schema.maximum ? `${schema.minimum} to ${schema.maximum.toLocaleString("en")}` : (schema.format ?? schema.type);
}

function fieldsOf({ parameters = [], requestBody }) {
  if (!requestBody) return parameters;
  const { properties, required = [] } = resolved(requestBody.content["application/json"].schema);
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}

function row({ name, schema, required }) {
  const usual = required ? "Required. " : String(schema.default ?? "") && `Default: ${schema.default}. `;
  return h("tr", {}, h("th", {}, h("code", {}, name)), h("td", {}, typeOf(schema)), h("td", {}, usual, prose(schema.description)));
}

function command({ method, url, body }, needsToken) {
  const parts = [
    `curl ${method === "GET" ? "" : `-X ${method} `}'${new URL(`.${url}`, location).href}'`,
    needsToken && '-H "Authorization: Bearer $FOLKGRAPH_TOKEN"',
    body && `-d '${JSON.stringify(body)}'`,
  ];
  return parts.filter(Boolean).join(" \\\n  ");
}

/** Indented, but with whatever is short on one line. */
function laidOut(value, indent = "") {
  const line = JSON.stringify(value, null, 1).replace(/([[{])\n */g, "$1").replace(/\n *([\]}])/g, "$1").replace(/\n */g, " ");
  if (typeof value !== "object" || indent.length + line.length <= 90) return line;
  const isList = Array.isArray(value);
  const items = Object.entries(value).map(([key, item]) => `${indent}  ${isList ? "" : `"${key}": `}${laidOut(item, `${indent}  `)}`);
  return `${isList ? "[" : "{"}\n${items.join(",\n")}\n${indent}${isList ? "]" : "}"}`;
}

function section({ method, path, operation }) {
  const rows = fieldsOf(operation).map(row);
  const example = examples.find((each) => each.method === method && each.url.split("?")[0] === path);
  const { 200: success, ...refusals } = operation.responses;
  const answer = success.content["application/json"]?.schema;
  const statuses = Object.entries(refusals).map(([status, refusal]) => `${status}: ${refusal.description}`);
  return h("section", { class: "card", id: operation.operationId },
    h("h2", {}, h("code", {}, `${method} ${path}`)),
    h("p", {}, prose(operation.description)),
    rows.length > 0 && h("table", {}, h("caption", {}, operation.requestBody ? "JSON body" : "Query"), rows),
    h("h3", {}, "Example"),
    h("pre", {}, command(example, operation.security?.length !== 0)),
    h("h3", {}, "Answer"),
    answer && h("p", {}, prose(resolved(answer).description)),
    h("pre", {}, answer ? laidOut(example.answer) : example.answer),
    statuses.length > 0 && h("details", {}, h("summary", {}, "Refusals"), statuses.map((text) => h("p", {}, text))));
}

const routes = Object.entries(description.paths).flatMap(([path, operations]) =>
  Object.entries(operations).map(([method, operation]) => ({ method: method.toUpperCase(), path, operation })));
const link = ({ method, path, operation }) => h("li", {}, h("a", { href: `#${operation.operationId}` }, h("code", {}, `${method} ${path}`)));
document.querySelector("main").append(h("ul", { class: "card routes" }, routes.map(link)), ...routes.map(section));
