// $ids: element ids. Locks the nodes until the transaction ends, and changes nothing.
UNWIND $ids AS id
MATCH (node)
WHERE elementId(node) = id
SET node.rank = node.rank
