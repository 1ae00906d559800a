// Creates whole posts. Fails on Post.key if one of them exists; merge_posts does not.
// $users, $tags, $resources: distinct names. $ids: their node ids, in that order. If one is no longer right, it writes
// and returns nothing.
// For each post: $keys; $postUsers and $postResources, positions among the names; $starts, its first assignment.
// For each assignment: $assignedTags, a position among the names; $assignedTimes, one among the distinct times, or null.
// For each time: $seconds and $nanoseconds since 1970.
// FOREACH keeps the lists in one row. After an UNWIND, Neo4j would count their memory once for every row.
UNWIND range(0, size($ids) - 1) AS i
MATCH (node)
WHERE id(node) = $ids[i] AND CASE
  WHEN i < size($users) THEN node:User AND node.name = $users[i]
  WHEN i < size($users) + size($tags) THEN node:Tag AND node.name = $tags[i - size($users)]
  ELSE node:Resource AND node.name = $resources[i - size($users) - size($tags)]
END
WITH collect(node) AS nodes
WHERE size(nodes) = size($ids)
WITH nodes, size($users) AS firstTag, size($users) + size($tags) AS firstResource,
  [i IN range(0, size($seconds) - 1) | datetime.fromepoch($seconds[i], $nanoseconds[i])] AS times
FOREACH (i IN range(0, size($keys) - 1) |
  FOREACH (user IN [nodes[$postUsers[i]]] |
    FOREACH (resource IN [nodes[firstResource + $postResources[i]]] |
      CREATE (user)-[:POSTED]->(post:Post {key: $keys[i]})-[:ON]->(resource)
      FOREACH (j IN range($starts[i], $starts[i + 1] - 1) |
        FOREACH (tag IN [nodes[firstTag + $assignedTags[j]]] |
          CREATE (post)-[:TAGGED {at: times[$assignedTimes[j]]}]->(tag))))))
RETURN true AS created
