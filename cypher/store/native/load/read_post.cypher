// $key. A post with its tags and its resource's title. Reads only.
MATCH (post:Post {key: $key})
RETURN elementId(post) AS post, [(post)-[:TAGGED]->(tag) | tag.name] AS tags,
  [(post)-[:ON]->(resource) | resource.title][0] AS title
