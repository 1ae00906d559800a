// Posts whose key is not made of their user's and their resource's names. Reads only.
MATCH (post:Post)
WITH post, [(post)<-[:POSTED]-(user:User) | user.name] AS users, [(post)-[:ON]->(end:Resource) | end.name] AS resources
WHERE size(users) = 1 AND size(resources) = 1 AND users[0] IS :: STRING NOT NULL AND resources[0] IS :: STRING NOT NULL
WITH post, size(users[0]) + ':' + users[0] + ':' + resources[0] AS key
WHERE post.key IS NULL OR post.key <> key
RETURN key AS example, elementId(post) AS id
