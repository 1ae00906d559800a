// The nodes that have a topic's score, of one LABEL. Reads only.
MATCH (node:LABEL)
WHERE node.KEY IS NOT NULL
RETURN node.name AS name
