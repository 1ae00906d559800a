// The resources with a title or a text and an id from $first to $last, as parallel lists with '' for none. Reads only.
UNWIND range($first, $last) AS id
MATCH (resource:Resource)
WHERE id(resource) = id
WITH id, resource.title AS title, resource.text AS text
WHERE title IS :: STRING NOT NULL OR text IS :: STRING NOT NULL
RETURN collect(id) AS id, collect(CASE WHEN title IS :: STRING NOT NULL THEN title ELSE '' END) AS title,
  collect(CASE WHEN text IS :: STRING NOT NULL THEN text ELSE '' END) AS text
