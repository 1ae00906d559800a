// $ids, $names, $ranks: parallel lists, of one LABEL. A null name removes the rank. Returns how many have one now.
// A node that has gone, that a removal left with no rank and no assignment, or whose id is another's, is passed over.
// Safe to repeat.
UNWIND range(0, size($ids) - 1) AS i
MATCH (node)
WHERE id(node) = $ids[i]
  AND CASE WHEN node:LABEL THEN $names[i] IS NULL OR node.name = $names[i] END // as a CASE, so that it seeks by id
SET node.rank = CASE
  WHEN $names[i] IS NOT NULL AND (node.rank IS NOT NULL OR EXISTS { (node)-[:POSTED|TAGGED|ON]-() }) THEN $ranks[i]
END
RETURN count(node.rank) AS ranked
