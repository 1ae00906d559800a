// $name: of a node of one LABEL. Reads only.
MATCH (node:LABEL {name: $name})
RETURN elementId(node) AS id
