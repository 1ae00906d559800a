// Posts of the same user on the same resource, each with the one that stays: that with the right key, if any has it.
// Reads only.
MATCH (user:User)
CALL (user) {
  MATCH (user)-[:POSTED]->(post:Post)-[:ON]->(resource:Resource)
  WITH resource, collect(DISTINCT post) AS posts
  WHERE size(posts) > 1
  RETURN resource, posts
}
WITH size(toStringOrNull(user.name)) + ':' + user.name + ':' + resource.name AS key,
  [post IN posts WHERE COUNT { MATCH (post)-[:POSTED|ON]-(end) RETURN DISTINCT end } = 2] AS posts
WITH key, posts, ([post IN posts WHERE post.key = key] + posts)[0] AS kept
UNWIND [post IN posts WHERE post <> kept] AS post
RETURN toStringOrNull(key) AS example, elementId(post) AS id, elementId(kept) AS kept
