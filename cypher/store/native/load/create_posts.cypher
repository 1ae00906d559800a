// Creates whole posts, looking each name up once. Fails on Post.key if one of them exists; merge_posts does not.
// $users, $tags, $resources: distinct names.
// For each post: $keys; $postUsers and $postResources, positions among the names; $starts, its first assignment.
// For each assignment: $assignedTags, a position among the names; $seconds and $nanoseconds since 1970, or null.
// Returns the node ids of $users and of $resources.
// FOREACH keeps the lists in one row. After an UNWIND, Neo4j would count their memory once for every row.
CALL () { UNWIND $users AS name MERGE (user:User {name: name}) RETURN collect(user) AS users }
CALL () { UNWIND $tags AS name MERGE (tag:Tag {name: name}) RETURN collect(tag) AS tags }
CALL () { UNWIND $resources AS name MERGE (resource:Resource {name: name}) RETURN collect(resource) AS resources }
FOREACH (i IN range(0, size($keys) - 1) |
  FOREACH (user IN [users[$postUsers[i]]] |
    FOREACH (resource IN [resources[$postResources[i]]] |
      CREATE (user)-[:POSTED]->(post:Post {key: $keys[i]})-[:ON]->(resource)
      FOREACH (j IN range($starts[i], $starts[i + 1] - 1) |
        FOREACH (tag IN [tags[$assignedTags[j]]] |
          CREATE (post)-[:TAGGED {
            at: CASE WHEN $seconds[j] IS NOT NULL THEN datetime.fromepoch($seconds[j], $nanoseconds[j]) END
          }]->(tag))))))
RETURN [user IN users | id(user)] AS users, [resource IN resources | id(resource)] AS resources
