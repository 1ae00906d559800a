// $resource. Up to $limit posts on a resource, each with how many assignments it has. Reads only.
MATCH (:Resource {name: $resource})<-[:ON]-(post:Post)
RETURN elementId(post) AS post, COUNT { (post)-[:TAGGED]->() } AS assignments
LIMIT $limit
