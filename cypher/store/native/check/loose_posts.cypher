// Posts that do not lead to exactly one user and one resource, or that tag something other than tags. Reads only.
MATCH (post:Post)
WITH post, [(post)<-[:POSTED]-(user) | user] AS users, [(post)-[:ON]->(resource) | resource] AS resources,
  [(post)-[:TAGGED]->(tag) | tag] AS tags
WITH post, users, resources, tags,
  any(user IN users WHERE NOT user:User OR user <> users[0])
    OR any(resource IN resources WHERE NOT resource:Resource OR resource <> resources[0])
    OR any(tag IN tags WHERE NOT tag:Tag) AS tangled
WHERE (tangled OR users = [] OR resources = []) AND (post.key IS NOT NULL OR any(tag IN tags WHERE tag:Tag))
RETURN coalesce(toStringOrNull(post.key), 'no key') AS example, elementId(post) AS id, tangled,
  users <> [] AS hasUser, resources <> [] AS hasResource, users[0].name AS user, resources[0].name AS resource
