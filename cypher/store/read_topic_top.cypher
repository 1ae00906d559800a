// The $k best nodes of a topic, for the label that replaces Kind. Reads only.
MATCH (node:Kind)
WHERE node.folkrank_TOPIC IS NOT NULL
RETURN node.name AS name, node.folkrank_TOPIC AS score
ORDER BY score DESC, name
LIMIT $k
