// The $k best nodes of the label that replaces Kind, from the index on rank. Reads only.
MATCH (node:Kind)
WHERE node.rank IS NOT NULL
RETURN node.name AS name, node.rank AS rank
ORDER BY rank DESC, name
LIMIT $k
