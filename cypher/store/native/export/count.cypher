// Sizes, from Neo4j's count store. Reads only.
CALL () { MATCH (user:User) RETURN count(user) AS users }
CALL () { MATCH (tag:Tag) RETURN count(tag) AS tags }
CALL () { MATCH (resource:Resource) RETURN count(resource) AS resources }
CALL () { MATCH (post:Post) RETURN count(post) AS posts }
CALL () { MATCH (:Post)-[assignment:TAGGED]->() RETURN count(assignment) AS assignments }
RETURN users, tags, resources, posts, assignments
