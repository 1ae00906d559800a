// $ids: of nodes of one LABEL. Those that have a rank, and their ranks, with -1 for a value that cannot be one.
// Reads only.
UNWIND $ids AS id
MATCH (node)
WHERE id(node) = id AND CASE WHEN node:LABEL THEN true END // as a CASE, so that the planner seeks by id
WITH id, [node.rank] AS read // once, so that a change meanwhile cannot put the lists out of step
WHERE read[0] IS NOT NULL
RETURN collect(id) AS ids, collect(CASE WHEN read[0] IS :: FLOAT AND read[0] <= 1 THEN read[0] ELSE -1.0 END) AS ranks
