// As read_assignments, with each time in microseconds since 1970, or $noTime: collect() would drop a null. Reads only.
UNWIND range($first, $last) AS id
MATCH (post:Post)
WHERE id(post) = id
CALL (post) { MATCH (user)-[:POSTED]->(post)-[:ON]->(resource) RETURN id(user) AS user, id(resource) AS resource }
MATCH (post)-[assignment:TAGGED]->(tag)
WITH user, id(tag) AS tag, resource, assignment.at AS at
RETURN collect(user) AS user, collect(tag) AS tag, collect(resource) AS resource,
  // Not epochSeconds, which rounds up before 1970.
  collect(CASE WHEN at IS :: ZONED DATETIME NOT NULL THEN at.epochMillis * 1000 + at.microsecond % 1000 ELSE $noTime END)
    AS time
