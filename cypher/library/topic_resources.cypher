// The best resources of a saved topic.
// $topic: its name, which replaces TOPIC in the text, since a key given as a parameter would use no index. $k: how many.
MATCH (resource:Resource)
WHERE resource.folkrank_TOPIC IS NOT NULL
RETURN resource.name AS resource, resource.title AS title, resource.folkrank_TOPIC AS score
ORDER BY score DESC, resource
LIMIT $k
