// $posts: element ids, locked. Deletes those with no assignment, and returns their users and resources.
// One that an application has given a label, a relationship or a property stays, but is no post any more.
// Safe to repeat.
UNWIND $posts AS id
MATCH (post)
WHERE elementId(post) = id AND NOT EXISTS { (post)-[:TAGGED]->() }
WITH post, [(post)<-[edge:POSTED]-() | edge] + [(post)-[edge:ON]->() | edge] AS edges,
  [(post)<-[:POSTED]-(user) | elementId(user)] + [(post)-[:ON]->(resource) | elementId(resource)] AS ends
WITH post, edges, ends, post.key AS key,
  COUNT { (post)--() } > size(edges) OR size(labels(post)) > 1 OR any(other IN keys(post) WHERE other <> 'key') AS shared
FOREACH (edge IN edges | DELETE edge)
FOREACH (_ IN CASE WHEN shared THEN [1] END | REMOVE post:Post, post.key)
// Setting the key anew locks its index entry, as in delete_orphans.
FOREACH (_ IN CASE WHEN NOT shared THEN [1] END | REMOVE post.key SET post.key = key DELETE post)
RETURN count(*) AS posts, count(CASE WHEN shared THEN 1 END) AS kept, collect(ends) AS ends
