// $keys. The posts that exist, each with its position among the keys, its tags and its resource's title. Reads only.
UNWIND range(0, size($keys) - 1) AS position
MATCH (post:Post {key: $keys[position]})
RETURN position, elementId(post) AS post, [(post)-[:TAGGED]->(tag) | tag.name] AS tags,
  [(post)-[:ON]->(resource) | resource.title][0] AS title
