// Posts with no assignment. Reads only.
MATCH (post:Post)
WHERE NOT EXISTS { (post)-[:TAGGED]->() }
  AND (post.key IS NOT NULL OR EXISTS { (:User)-[:POSTED]->(post)-[:ON]->(:Resource) })
RETURN coalesce(toStringOrNull(post.key), 'no key') AS example, elementId(post) AS id
