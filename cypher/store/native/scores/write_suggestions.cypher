// $names, $tags, $scores: parallel lists, the last two of lists, of one LABEL. A null removes a list.
// Safe to repeat.
UNWIND range(0, size($names) - 1) AS i
MATCH (node:LABEL {name: $names[i]})
SET node.rank = node.rank // the lock, so that a removal comes wholly before or after
WITH node, i, EXISTS { (node)-[:POSTED|ON]-() } AS used
SET node.suggestedTags = CASE WHEN used THEN $tags[i] END, node.suggestedScores = CASE WHEN used THEN $scores[i] END
