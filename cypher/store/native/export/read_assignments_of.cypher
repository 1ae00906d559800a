// $users. Their assignments, with times in microseconds since 1970 or $noTime, and their resources' titles and
// texts. Reads only.
UNWIND $users AS user
MATCH (:User {name: user})-[:POSTED]->(post:Post)
CALL (post) {
  MATCH (post)-[:ON]->(resource:Resource)
  RETURN resource.name AS resource, resource.title AS title, resource.text AS text
}
MATCH (post)-[assignment:TAGGED]->(target:Tag)
WITH user, target.name AS tag, resource, title, text, assignment.at AS at
WHERE tag IS :: STRING NOT NULL AND resource IS :: STRING NOT NULL
RETURN user, tag, resource, CASE WHEN title IS :: STRING THEN title END AS title,
  CASE WHEN text IS :: STRING THEN text END AS text,
  CASE WHEN at IS :: ZONED DATETIME NOT NULL THEN at.epochMillis * 1000 + at.microsecond % 1000 ELSE $noTime END AS time
