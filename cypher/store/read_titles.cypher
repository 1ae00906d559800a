// The resources with a title and an id from $first to $last, as parallel lists. Reads only.
UNWIND range($first, $last) AS id
MATCH (resource:Resource)
WHERE id(resource) = id
WITH id, resource.title AS title
WHERE title IS :: STRING NOT NULL
RETURN collect(id) AS id, collect(title) AS title
