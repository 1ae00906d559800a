// How many nodes have the property KEY, of one LABEL. Reads only.
MATCH (node:LABEL)
WHERE node.KEY IS NOT NULL
RETURN count(node) AS count
