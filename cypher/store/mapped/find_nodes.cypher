// The nodes with the LABEL whose property KEY is among $names, each with its property $title. Reads only.
MATCH (node:LABEL)
WHERE node.KEY IN $names
RETURN id(node) AS id, toString(node.KEY) AS name, toStringOrNull(node[$title]) AS title
