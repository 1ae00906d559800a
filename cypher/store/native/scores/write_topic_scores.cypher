// $names, $scores: parallel lists, of one LABEL. A null removes the score. Safe to repeat.
UNWIND range(0, size($names) - 1) AS i
MATCH (node:LABEL {name: $names[i]})
SET node.rank = node.rank // the lock, so that a removal comes wholly before or after
WITH node, i, EXISTS { (node)-[:POSTED|TAGGED|ON]-() } AS used
SET node.KEY = CASE WHEN used THEN $scores[i] END
