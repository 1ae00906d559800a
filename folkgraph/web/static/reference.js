// The OpenAPI description as a page.
import { h } from "./dom.js";

const description = await (await fetch("openapi.json")).json();
const resolved = (schema) => (schema.$ref ? description.components.schemas[schema.$ref.split("/").pop()] : schema);

function typeOf(given) {
  const schema = resolved(given);
  if (schema.anyOf) return typeOf(schema.anyOf[0]);
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.properties) return `{${Object.keys(schema.properties).join(", ")}}`;
  if (schema.items) return `up to ${schema.maxItems} of ${typeOf(schema.items)}`;
  return schema.maximum ? `${schema.minimum} to ${schema.maximum}` : (schema.format ?? schema.type);
}

function fieldsOf({ parameters = [], requestBody }) {
  if (!requestBody) return parameters;
  const { properties, required } = resolved(requestBody.content["application/json"].schema);
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}

function row({ name, schema, required }) {
  const usual = required ? "Required. " : String(schema.default ?? "") && `Default: ${schema.default}. `;
  return h("tr", {}, h("th", {}, h("code", {}, name)), h("td", {}, typeOf(schema)), h("td", {}, usual, schema.description));
}

for (const [path, operations] of Object.entries(description.paths)) {
  for (const [method, operation] of Object.entries(operations)) {
    const caption = h("caption", {}, operation.requestBody ? "JSON body" : "Query");
    const rows = fieldsOf(operation).map(row);
    document.querySelector("main").append(
      h("section", { class: "card" },
        h("h2", {}, h("code", {}, `${method.toUpperCase()} ${path}`)),
        h("p", {}, operation.description),
        rows.length > 0 && h("table", {}, caption, rows)),
    );
  }
}
