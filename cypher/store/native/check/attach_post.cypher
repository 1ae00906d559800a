// Gives the post with the element id $id the $user and the $resource that it lacks, if both exist. Safe to repeat.
MATCH (post)
WHERE elementId(post) = $id
MATCH (user:User {name: $user})
MATCH (resource:Resource {name: $resource})
WITH post, user, resource LIMIT 1
FOREACH (_ IN CASE WHEN NOT EXISTS { (post)<-[:POSTED]-() } THEN [1] END | CREATE (user)-[:POSTED]->(post))
FOREACH (_ IN CASE WHEN NOT EXISTS { (post)-[:ON]->() } THEN [1] END | CREATE (post)-[:ON]->(resource))
RETURN count(*) AS attached
