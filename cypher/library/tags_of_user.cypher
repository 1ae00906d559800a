// A user's tags by rank, with the number of their posts that carry each.
// $user: the user's name. $k: how many.
MATCH (:User {name: $user})-[:POSTED]->(post:Post)-[:TAGGED]->(tag:Tag)
WHERE tag.rank IS NOT NULL
WITH tag, count(post) AS posts
RETURN tag.name AS tag, tag.rank AS rank, posts
ORDER BY rank DESC, tag
LIMIT $k
