// $ids, $kept: posts, locked, in parallel lists. Gives each kept post the assignments of the other.
UNWIND range(0, size($ids) - 1) AS i
MATCH (post)
WHERE elementId(post) = $ids[i]
MATCH (kept)
WHERE elementId(kept) = $kept[i]
MATCH (post)-[old:TAGGED]->(tag)
CREATE (kept)-[new:TAGGED]->(tag)
SET new = properties(old)
