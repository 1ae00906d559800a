// The $k best nodes of one LABEL, from the index on the property KEY. Reads only.
MATCH (node:LABEL)
WHERE node.KEY IS NOT NULL
RETURN node.name AS name, node.KEY AS score
ORDER BY score DESC, name
LIMIT $k
