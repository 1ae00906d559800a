// $keys. The posts that exist, each with its position among the keys. Reads only.
UNWIND range(0, size($keys) - 1) AS position
MATCH (post:Post {key: $keys[position]})
RETURN position, elementId(post) AS post
