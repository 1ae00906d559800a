// The nodes with one of the LABELS whose property KEY is among $names, each with its property $title. Reads only.
MATCH (node:LABELS)
WHERE node.KEY IN $names
RETURN id(node) AS id, toString(node.KEY) AS name, toStringOrNull(node[$title]) AS title
