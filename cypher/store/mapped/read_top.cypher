// The $k best nodes by the property KEY, of one label or of none (LABEL), each with its property $name. Reads only.
MATCH (node:LABEL)
WHERE node.KEY IS NOT NULL AND valueType(node.KEY) STARTS WITH 'FLOAT'
RETURN id(node) AS id, coalesce(toStringOrNull(node[$name]), '') AS name, node.KEY AS score
ORDER BY score DESC, name
LIMIT $k
