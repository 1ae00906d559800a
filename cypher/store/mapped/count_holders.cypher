// $ids: of nodes. How many of them have the property KEY. Reads only.
UNWIND $ids AS id
MATCH (node)
WHERE id(node) = id
RETURN count(node.KEY) AS count
