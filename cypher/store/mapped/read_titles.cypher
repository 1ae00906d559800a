// The titles that QUERY gives one share of the resources, as parallel lists. Reads only.
CALL () {
QUERY
}
WITH resource, title
WHERE resource IS :: NODE NOT NULL AND id(resource) % $shares = $share
WITH id(resource) AS id, min(toStringOrNull(title)) AS title
WHERE title IS NOT NULL
RETURN collect(id) AS id, collect(title) AS title
