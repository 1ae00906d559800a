// How many nodes have a rank, for the label that replaces Kind. Reads only.
MATCH (node:Kind)
WHERE node.rank IS NOT NULL
RETURN count(node) AS count
