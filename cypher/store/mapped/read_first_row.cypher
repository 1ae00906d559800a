// The types of the three columns in the first row of QUERY that has them all. Reads only.
CALL () {
QUERY
}
WITH COLUMNS
WHERE user IS NOT NULL AND tag IS NOT NULL AND resource IS NOT NULL
RETURN valueType(user) AS user, valueType(tag) AS tag, valueType(resource) AS resource
LIMIT 1
