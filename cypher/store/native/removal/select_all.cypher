// Up to $limit of the store's posts, each with how many assignments it has. Reads only.
MATCH (post:Post)
WHERE post.key IS NOT NULL OR EXISTS { (:User)-[:POSTED]->(post)-[:TAGGED]->(:Tag) }
RETURN elementId(post) AS post, COUNT { (post)-[:TAGGED]->() } AS assignments
LIMIT $limit
