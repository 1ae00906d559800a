// $ids: posts, locked. Of several relationships of one type to the same node, the earliest stays, and gets the
// properties that it lacks. Safe to repeat.
UNWIND $ids AS id
MATCH (post)
WHERE elementId(post) = id
MATCH (post)-[edge:POSTED|ON|TAGGED]-(end:User|Resource|Tag)
WITH post, end, edge
ORDER BY edge.at
WITH post, end, type(edge) AS type, startNode(edge) AS start, collect(edge) AS edges
WITH edges[0] AS first, edges[1..] AS others
FOREACH (edge IN others |
  FOREACH (key IN keys(edge) | SET first[key] = coalesce(first[key], edge[key]))
  DELETE edge)
