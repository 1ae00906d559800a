// The best tags by global rank.
// $k: how many.
MATCH (tag:Tag)
WHERE tag.rank IS NOT NULL
RETURN tag.name AS tag, tag.rank AS rank
ORDER BY rank DESC, tag
LIMIT $k
