// The rows of QUERY for one share of the posts, as parallel lists. Reads only.
// USER, TAG and RESOURCE give a node's id or the text. The number SPREAD leaves $share when divided by $shares. It comes
// from the user or the resource, so a post is in exactly one share, whatever is written meanwhile.
CALL () {
QUERY
}
WITH COLUMNS
WHERE SPREAD % $shares = $share AND user IS NOT NULL AND tag IS NOT NULL AND resource IS NOT NULL
RETURN collect(USER) AS user, collect(TAG) AS tag, collect(RESOURCE) AS resource
