// $ids: of nodes of one LABEL that have no assignment. Safe to repeat.
UNWIND $ids AS id
MATCH (node)
WHERE id(node) = id AND CASE WHEN node:LABEL THEN true END // as a CASE, so that it seeks by id
REMOVE node.rank
