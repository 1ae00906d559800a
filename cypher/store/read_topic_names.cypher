// The nodes that have a topic's score, for the label that replaces Kind. Reads only.
MATCH (node:Kind)
WHERE node.folkrank_TOPIC IS NOT NULL
RETURN node.name AS name
