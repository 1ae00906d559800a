// The assignments of the posts with ids from $first to $last, as parallel lists of node ids. Reads only.
// The caller checks the labels of the ends, by looking their ids up among the names.
UNWIND range($first, $last) AS id
MATCH (post:Post)
WHERE id(post) = id
CALL (post) { MATCH (user)-[:POSTED]->(post)-[:ON]->(resource) RETURN id(user) AS user, id(resource) AS resource }
MATCH (post)-[:TAGGED]->(tag)
RETURN collect(user) AS user, collect(id(tag)) AS tag, collect(resource) AS resource
