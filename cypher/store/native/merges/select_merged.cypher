// $tags. Up to $limit assignments of those tags, as their posts. Reads only.
UNWIND $tags AS name
MATCH (:Tag {name: name})<-[:TAGGED]-(post:Post)
RETURN elementId(post) AS post, 1 AS assignments
LIMIT $limit
