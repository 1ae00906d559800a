// $ids, $names, $ranks: parallel lists, of one LABEL. Safe to repeat.
// A node that has gone, that a removal left with no rank and no assignment, or whose id is another's, is passed over.
// The caller counts the properties that were set, since returning anything would make Neo4j hold all rows first.
UNWIND range(0, size($ids) - 1) AS i
MATCH (node)
WHERE id(node) = $ids[i] AND CASE WHEN node:LABEL THEN node.name END = $names[i] // as a CASE, so that it seeks by id
SET node.rank = CASE WHEN node.rank IS NOT NULL OR EXISTS { (node)-[:POSTED|TAGGED|ON]-() } THEN $ranks[i] END
