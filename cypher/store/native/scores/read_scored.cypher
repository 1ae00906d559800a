// The nodes of one LABEL that have a topic's score KEY: their names and scores, as parallel lists. Reads only.
MATCH (node:LABEL)
WHERE node.KEY IS NOT NULL
WITH [node.name, node.KEY] AS read // once, so that a change meanwhile cannot put the lists out of step
WHERE read[0] IS :: STRING NOT NULL
RETURN collect(read[0]) AS names,
  collect(CASE WHEN read[1] IS :: FLOAT NOT NULL AND NOT isNaN(toFloatOrNull(read[1])) THEN read[1] ELSE Infinity END) AS scores
