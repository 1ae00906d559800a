// The best tags, with their share of all degree. A ratio above 1 is more rank than use alone would give.
// $k: how many.
MATCH (:Post)-[assignment:TAGGED]->()
WITH count(assignment) AS total
MATCH (tag:Tag)
WHERE tag.rank IS NOT NULL
WITH tag, total
ORDER BY tag.rank DESC, tag.name
LIMIT $k
WITH tag, total, COUNT { (tag)<-[:TAGGED]-() } AS assignments
WHERE assignments > 0
WITH tag, assignments, assignments / (3.0 * total) AS degreeShare
RETURN tag.name AS tag, tag.rank AS rank, assignments, degreeShare, tag.rank / degreeShare AS ratio
ORDER BY rank DESC, tag
