// The posts with ids from $first to $last, and how many relationships each has, as parallel lists. Reads only.
UNWIND range($first, $last) AS id
MATCH (post:Post)
WHERE id(post) = id
RETURN collect(id) AS ids, collect(COUNT { (post)--() }) AS sizes
