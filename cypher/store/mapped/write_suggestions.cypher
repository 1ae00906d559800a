// $ids, $tags, $scores: parallel lists, the last two of lists. Safe to repeat.
// A node that has gone, or lacks the LABEL, is passed over.
UNWIND range(0, size($ids) - 1) AS i
MATCH (node)
WHERE id(node) = $ids[i] AND CASE WHEN node:LABEL THEN true END // as a CASE, so that the planner seeks by id
SET node.suggestedTags = $tags[i], node.suggestedScores = $scores[i]
