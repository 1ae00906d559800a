// The id of one post for each node of one LABEL that an application has given something: a label, a key that is not
// among $ours, or a relationship other than our $type to a post. Reads only.
MATCH (node:LABEL)
WHERE size(labels(node)) > 1 OR any(key IN keys(node) WHERE NOT key IN $ours)
  OR EXISTS { (node)-[edge]-(other) WHERE type(edge) <> $type OR NOT other:Post }
CALL (node) { MATCH (node)-[edge]-(post:Post) WHERE type(edge) = $type RETURN post LIMIT 1 }
RETURN collect(id(post)) AS posts
