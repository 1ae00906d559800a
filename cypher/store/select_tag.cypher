// $tag. Up to $limit posts that have a tag. Reads only.
MATCH (:Tag {name: $tag})<-[:TAGGED]-(post:Post)
RETURN elementId(post) AS post, 1 AS assignments
LIMIT $limit
