// $tags: a list of one. Up to $limit posts that have that tag. Reads only.
MATCH (:Tag {name: $tags[0]})<-[:TAGGED]-(post:Post)
RETURN elementId(post) AS post, 1 AS assignments
LIMIT $limit
