// The nodes with ids from $first to $last of one LABEL, as parallel lists. Reads only.
UNWIND range($first, $last) AS id
MATCH (node:LABEL)
WHERE id(node) = id
WITH id, node.name AS name
WHERE name IS :: STRING NOT NULL
RETURN collect(id) AS id, collect(name) AS name
