// The values that the column KEY of QUERY gives one share of the resources, as parallel lists. Reads only.
CALL () {
QUERY
}
WITH resource, KEY AS given
WHERE resource IS :: NODE NOT NULL AND id(resource) % $shares = $share
WITH id(resource) AS id, min(toStringOrNull(given)) AS value
WHERE value IS NOT NULL
RETURN collect(id) AS id, collect(value) AS value
