// Ranges of at most $width ids that cover the nodes whose label replaces Kind. Reads only.
MATCH (node:Kind)
WITH id(node) / $width AS slice, min(id(node)) AS first, max(id(node)) AS last
RETURN first, last
ORDER BY first
