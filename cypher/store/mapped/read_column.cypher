// The values that the column KEY of QUERY gives one share of the resources, as parallel lists. Reads only.
CALL () {
QUERY
}
WITH resource, toStringOrNull(KEY) AS given
WHERE SPREAD % $shares = $share AND resource IS NOT NULL AND trim(given) <> ''
WITH RESOURCE AS resource, min(given) AS value
RETURN collect(resource) AS resource, collect(value) AS value
