// $names, $scores: parallel lists, for the label that replaces Kind. A null removes the score. Safe to repeat.
UNWIND range(0, size($names) - 1) AS i
MATCH (node:Kind {name: $names[i]})
SET node.rank = node.rank // the lock, so that a removal comes wholly before or after
WITH node, i, EXISTS { (node)-[:POSTED|TAGGED|ON]-() } AS used
SET node.folkrank_TOPIC = CASE WHEN used THEN $scores[i] END
