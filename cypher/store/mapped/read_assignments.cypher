// The rows of QUERY for one share of the users, as parallel lists of node ids. Reads only.
// A user's id leaves $share when divided by $shares, so a post is in exactly one share, whatever is written meanwhile.
CALL () {
QUERY
}
WITH user, tag, resource
WHERE user IS :: NODE NOT NULL AND id(user) % $shares = $share AND tag IS :: NODE NOT NULL AND resource IS :: NODE NOT NULL
RETURN collect(id(user)) AS user, collect(id(tag)) AS tag, collect(id(resource)) AS resource
