// Ranges of at most $width ids that cover the posts. Reads only.
MATCH (post:Post)
WITH id(post) / $width AS slice, min(id(post)) AS first, max(id(post)) AS last
RETURN first, last
ORDER BY first
