// The best resources by global rank.
// $k: how many.
MATCH (resource:Resource)
WHERE resource.rank IS NOT NULL
RETURN resource.name AS resource, resource.title AS title, resource.rank AS rank
ORDER BY rank DESC, resource
LIMIT $k
