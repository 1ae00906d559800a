// As read_assignments, with each time in microseconds since 1970, or $noTime: collect() would drop a null. Reads only.
// A number or text counts as $written there, and is in the list `written`, for the caller to parse.
CALL () {
QUERY
}
WITH COLUMNS, at
WHERE SPREAD % $shares = $share AND user IS NOT NULL AND tag IS NOT NULL AND resource IS NOT NULL
WITH user, tag, resource, CASE
  WHEN at IS :: LOCAL DATETIME NOT NULL THEN datetime({datetime: at, timezone: 'Z'})
  WHEN at IS :: DATE NOT NULL THEN datetime({date: at, timezone: 'Z'})
  ELSE at END AS at
RETURN collect(USER) AS user, collect(TAG) AS tag, collect(RESOURCE) AS resource,
  collect(CASE
    WHEN at IS NULL THEN $noTime
    WHEN at IS :: ZONED DATETIME THEN at.epochMillis * 1000 + at.microsecond % 1000
    ELSE $written END) AS time,
  collect(CASE WHEN NOT at IS :: ZONED DATETIME THEN at END) AS written
