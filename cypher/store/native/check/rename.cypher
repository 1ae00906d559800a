// $ids, $names: parallel lists. Safe to repeat.
UNWIND range(0, size($ids) - 1) AS i
MATCH (node)
WHERE elementId(node) = $ids[i]
SET node.name = $names[i]
