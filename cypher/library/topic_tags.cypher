// The best tags of a saved topic.
// $topic: its name, which replaces TOPIC in the text, since a key given as a parameter would use no index. $k: how many.
MATCH (tag:Tag)
WHERE tag.folkrank_TOPIC IS NOT NULL
RETURN tag.name AS tag, tag.folkrank_TOPIC AS score
ORDER BY score DESC, tag
LIMIT $k
