// Deletes the nodes of one LABEL with ids from $first to $last that have no relationship, no other label, and no key
// but $ours. Returns their names. Not DETACH DELETE: see delete_orphans. Safe to repeat.
UNWIND range($first, $last) AS id
MATCH (node:LABEL)
WHERE id(node) = id
SET node.rank = node.rank // the lock
WITH node, node.name AS name
WHERE name IS :: STRING NOT NULL AND size(labels(node)) = 1 AND COUNT { (node)--() } = 0
  AND all(key IN keys(node) WHERE key IN $ours)
DELETE node
RETURN collect(name) AS names
