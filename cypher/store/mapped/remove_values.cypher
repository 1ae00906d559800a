// $ids: of nodes, locked. Removes the property KEY. Safe to repeat.
UNWIND $ids AS id
MATCH (node)
WHERE id(node) = id
REMOVE node.KEY
