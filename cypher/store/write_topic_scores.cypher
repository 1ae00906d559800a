// $names, $scores: parallel lists, for the label that replaces Kind. A null removes the score. Safe to repeat.
UNWIND range(0, size($names) - 1) AS i
MATCH (node:Kind {name: $names[i]})
SET node.folkrank_TOPIC = $scores[i]
