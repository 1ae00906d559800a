// $ids: of nodes of one LABEL. Removes their lists. Safe to repeat.
UNWIND $ids AS id
MATCH (node)
WHERE id(node) = id AND CASE WHEN node:LABEL THEN true END // as a CASE, so that the planner seeks by id
REMOVE node.suggestedTags, node.suggestedScores
