// $ids: posts, locked. Of several relationships of one type to the same node, the earliest stays. Safe to repeat.
UNWIND $ids AS id
MATCH (post)
WHERE elementId(post) = id
MATCH (post)-[edge:POSTED|ON|TAGGED]-(end:User|Resource|Tag)
WITH post, end, edge
ORDER BY edge.at
WITH post, end, type(edge) AS type, startNode(edge) AS start, collect(edge) AS edges
FOREACH (edge IN edges[1..] | DELETE edge)
