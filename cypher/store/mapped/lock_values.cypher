// $ids: of nodes. Locks them until the transaction ends, and changes nothing.
UNWIND $ids AS id
MATCH (node)
WHERE id(node) = id
SET node.KEY = node.KEY
