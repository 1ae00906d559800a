// $name: of a node whose label replaces Kind. Reads only.
MATCH (node:Kind {name: $name})
RETURN elementId(node) AS id
