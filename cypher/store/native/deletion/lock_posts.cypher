// $ids: element ids of posts. Locks them as lock_nodes does, and returns the ids of their users and resources.
UNWIND $ids AS id
MATCH (post)
WHERE elementId(post) = id
SET post.rank = post.rank
WITH post
MATCH (user)-[:POSTED]->(post)-[:ON]->(resource)
RETURN collect(id(user)) AS users, collect(id(resource)) AS resources
