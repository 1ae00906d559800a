// $ids, $keys: parallel lists. A key that another post has is passed over. Safe to repeat.
UNWIND range(0, size($ids) - 1) AS i
MATCH (post)
WHERE elementId(post) = $ids[i]
WITH post, $keys[i] AS key
WHERE NOT EXISTS { (:Post {key: key}) }
SET post.key = key
