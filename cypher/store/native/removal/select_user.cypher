// $user. Up to $limit posts of a user, each with how many assignments it has. Reads only.
MATCH (:User {name: $user})-[:POSTED]->(post:Post)
RETURN elementId(post) AS post, COUNT { (post)-[:TAGGED]->() } AS assignments
LIMIT $limit
