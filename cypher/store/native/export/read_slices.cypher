// Ranges of at most $width ids that cover the nodes of one LABEL. Reads only.
MATCH (node:LABEL)
WITH id(node) / $width AS slice, min(id(node)) AS first, max(id(node)) AS last
RETURN first, last
ORDER BY first
