// $ids: of posts. Deletes those that hold nothing but what we wrote, and leaves their users, tags and resources.
// The caller rolls back if more than `edges` relationships went. Safe to repeat.
UNWIND $ids AS id
MATCH (post)
WHERE id(post) = id AND CASE WHEN post:Post THEN true END // as a CASE, so that the planner seeks by id
SET post.rank = post.rank // the lock
WITH post, COUNT { (post)-[:TAGGED]->() } AS assignments, COUNT { (post)--() } AS edges
WHERE keys(post) = ['key'] AND size(labels(post)) = 1
  AND edges = assignments + COUNT { (post)<-[:POSTED]-() } + COUNT { (post)-[:ON]->() }
DETACH DELETE post
RETURN count(*) AS posts, count(CASE WHEN assignments > 0 THEN 1 END) AS affected, sum(assignments) AS assignments,
  sum(edges) AS edges
