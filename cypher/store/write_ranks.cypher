// $ids, $names, $ranks: parallel lists, for the label that replaces Kind. A null removes the rank. Safe to repeat.
// A node that has gone, that a removal left with no rank and no assignment, or whose id is another's, is passed over.
UNWIND range(0, size($ids) - 1) AS i
MATCH (node)
WHERE id(node) = $ids[i]
  AND CASE WHEN node:Kind THEN node.name END = $names[i] // as a CASE, so that the planner seeks by id and not by name
SET node.rank = CASE WHEN node.rank IS NOT NULL OR EXISTS { (node)-[:POSTED|TAGGED|ON]-() } THEN $ranks[i] END
