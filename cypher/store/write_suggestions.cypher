// $names, $tags, $scores: parallel lists, the last two of lists, for the label that replaces Kind. A null removes a list.
// Safe to repeat.
UNWIND range(0, size($names) - 1) AS i
MATCH (node:Kind {name: $names[i]})
SET node.suggestedTags = $tags[i], node.suggestedScores = $scores[i]
