// Moves up to $limit posts from the node with the element id $id to $kept, which also gets the properties it lacks.
MATCH (old)
WHERE elementId(old) = $id
MATCH (kept)
WHERE elementId(kept) = $kept
FOREACH (key IN [key IN keys(old) WHERE NOT key IN keys(kept)] | SET kept[key] = old[key])
WITH old, kept
CALL (old) { MATCH (old)-[edge:POSTED|ON|TAGGED]-(post:Post) RETURN edge, post LIMIT $limit }
FOREACH (_ IN CASE type(edge) WHEN 'POSTED' THEN [1] END | CREATE (kept)-[:POSTED]->(post))
FOREACH (_ IN CASE type(edge) WHEN 'ON' THEN [1] END | CREATE (post)-[:ON]->(kept))
FOREACH (_ IN CASE type(edge) WHEN 'TAGGED' THEN [1] END | CREATE (post)-[new:TAGGED]->(kept) SET new = properties(edge))
DELETE edge
RETURN count(*) AS moved
