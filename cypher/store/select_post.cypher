// $user, $resource. The post, with how many assignments it has, or only those of $tag unless that is null. Reads only.
MATCH (post:Post {key: size($user) + ':' + $user + ':' + $resource})
WITH post, size([(post)-[:TAGGED]->(tag) WHERE $tag IS NULL OR tag.name = $tag | 1]) AS assignments
WHERE $tag IS NULL OR assignments > 0
RETURN elementId(post) AS post, assignments
