// $ids, $values, $old: parallel lists. Sets the property KEY where it is absent or has its old value, or with $overwrite
// everywhere. A node that has gone, or lacks the LABEL, is passed over. Safe to repeat.
UNWIND range(0, size($ids) - 1) AS i
MATCH (node)
WHERE id(node) = $ids[i] AND CASE WHEN node:LABEL THEN true END // as a CASE, so that the planner seeks by id
// Inside the SET, so that the node is locked before the comparison.
SET node.KEY = CASE WHEN $overwrite OR coalesce(node.KEY = $old[i], true) THEN $values[i] ELSE node.KEY END
