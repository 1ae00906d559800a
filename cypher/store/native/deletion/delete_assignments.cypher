// $posts: element ids. $tags: for each post, the names to take from it, or null for all. Safe to repeat.
UNWIND range(0, size($posts) - 1) AS i
MATCH (post)
WHERE elementId(post) = $posts[i]
CALL (post, i) {
  MATCH (post)-[assignment:TAGGED]->(tag)
  WHERE $tags[i] IS NULL OR tag.name IN $tags[i]
  DELETE assignment
  RETURN elementId(tag) AS tag
}
RETURN count(*) AS assignments, count(DISTINCT i) AS posts, collect(DISTINCT tag) AS tags
