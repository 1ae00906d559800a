// The best resources that carry a tag, with the number of users who gave it.
// $tag: its name. $k: how many.
MATCH (:Tag {name: $tag})<-[:TAGGED]-(post:Post)-[:ON]->(resource:Resource)
WHERE resource.rank IS NOT NULL
WITH resource, count(post) AS users
RETURN resource.name AS resource, resource.title AS title, resource.rank AS rank, users
ORDER BY rank DESC, resource
LIMIT $k
