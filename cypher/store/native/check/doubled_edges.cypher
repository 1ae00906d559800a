// Posts with two relationships of one type to the same node. Reads only.
MATCH (post:Post)
WITH post, [(post)<-[:POSTED]-(end:User) | end] + [(post)-[:ON|TAGGED]->(end:Resource|Tag) | end] AS ends
WHERE any(i IN range(1, size(ends) - 1) WHERE ends[i] IN ends[..i])
RETURN coalesce(toStringOrNull(post.key), 'no key') AS example, elementId(post) AS id
