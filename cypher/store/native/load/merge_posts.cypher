// Adds to posts that may exist, and keeps each assignment's earliest time. Takes what create_posts does but $ids, and
// $retime: whether a given time replaces an earlier one too. Safe to repeat.
// Returns, for each post, the number of its new assignments and the ids of its user and its resource.
UNWIND range(0, size($keys) - 1) AS i
MERGE (user:User {name: $users[$postUsers[i]]})
MERGE (resource:Resource {name: $resources[$postResources[i]]})
MERGE (post:Post {key: $keys[i]})
ON MATCH SET post.key = post.key // the lock, so that a removal comes wholly before or after
MERGE (user)-[:POSTED]->(post)
MERGE (post)-[:ON]->(resource)
WITH user, resource, post, i, COUNT { (post)-[:TAGGED]->() } AS before
CALL (post, i) {
  UNWIND range($starts[i], $starts[i + 1] - 1) AS j
  MERGE (tag:Tag {name: $tags[$assignedTags[j]]})
  MERGE (post)-[assignment:TAGGED]->(tag)
  WITH assignment, $assignedTimes[j] AS time
  WHERE time IS NOT NULL
  WITH assignment, datetime.fromepoch($seconds[time], $nanoseconds[time]) AS at
  SET assignment.at = CASE WHEN assignment.at <= at AND NOT $retime THEN assignment.at ELSE at END
}
RETURN collect(COUNT { (post)-[:TAGGED]->() } - before) AS added, collect(id(user)) AS users,
  collect(id(resource)) AS resources
