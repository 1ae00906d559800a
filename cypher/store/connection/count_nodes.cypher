// Every node, whoever made it. Reads only.
MATCH (node)
RETURN count(node) AS count
