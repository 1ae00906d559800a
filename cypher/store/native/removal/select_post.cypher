// $user, $resource. The post, with how many assignments it has, or only of $tags unless that is empty. Reads only.
MATCH (post:Post {key: size($user) + ':' + $user + ':' + $resource})
WITH post, size([(post)-[:TAGGED]->(tag) WHERE $tags = [] OR tag.name IN $tags | 1]) AS assignments
WHERE $tags = [] OR assignments > 0
RETURN elementId(post) AS post, assignments
