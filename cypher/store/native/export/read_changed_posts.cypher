// The posts of pairs of a user and a resource, as they are now. $named: pairs of names. $numbered: pairs of node ids.
// A row for each pair: the names, the ids and the resource's description, with null for what is gone, and a list of
// [tag, its id, microseconds since 1970 or $noTime]. Reads only.
CALL () {
  UNWIND $named AS pair
  RETURN pair[0] AS userName, pair[1] AS resourceName
  UNION
  UNWIND $numbered AS pair
  OPTIONAL MATCH (user) WHERE id(user) = pair[0]
  OPTIONAL MATCH (resource) WHERE id(resource) = pair[1]
  WITH CASE WHEN user:User THEN user.name END AS userName, CASE WHEN resource:Resource THEN resource.name END AS name
  WHERE name IS :: STRING NOT NULL
  RETURN CASE WHEN userName IS :: STRING THEN userName END AS userName, name AS resourceName
}
OPTIONAL MATCH (user:User {name: userName})
OPTIONAL MATCH (resource:Resource {name: resourceName})
OPTIONAL MATCH (post:Post {key: size(userName) + ':' + userName + ':' + resourceName})
WITH userName, resourceName, user, resource, post, resource.title AS title, resource.text AS text
RETURN userName AS user, resourceName AS resource, id(user) AS userId, id(resource) AS resourceId,
  CASE WHEN title IS :: STRING THEN title END AS title, CASE WHEN text IS :: STRING THEN text END AS text,
  COLLECT {
    MATCH (post)-[assignment:TAGGED]->(tag:Tag)
    WITH tag, tag.name AS name, assignment.at AS at
    WHERE name IS :: STRING NOT NULL
    RETURN [name, id(tag),
      CASE WHEN at IS :: ZONED DATETIME NOT NULL THEN at.epochMillis * 1000 + at.microsecond % 1000 ELSE $noTime END]
  } AS tags
