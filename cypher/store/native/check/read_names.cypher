// The store's nodes with ids from $first to $last of one LABEL. A name that is no text is ''. Reads only.
UNWIND range($first, $last) AS id
MATCH (node:LABEL)
WHERE id(node) = id
WITH node, node.name AS name
WHERE name IS :: STRING NOT NULL OR EXISTS { (node)-[:POSTED|TAGGED|ON]-(:Post) }
RETURN collect(elementId(node)) AS id, collect(CASE WHEN name IS :: STRING NOT NULL THEN name ELSE '' END) AS name
