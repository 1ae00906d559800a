// $tags: a map whose keys are tags that have gone. Takes them from the lists of the nodes with the $ids.
// Safe to repeat.
UNWIND $ids AS id
MATCH (node)
WHERE id(node) = id AND CASE WHEN node:User|Resource THEN any(tag IN node.suggestedTags WHERE $tags[tag]) END
SET node.rank = node.rank // the lock, before the lists are read again
WITH node, node.suggestedTags AS tags, node.suggestedScores AS scores
WITH node, tags, scores, [i IN range(0, size(tags) - 1) WHERE $tags[tags[i]] IS NULL] AS kept
SET node.suggestedTags = [i IN kept | tags[i]], node.suggestedScores = [i IN kept | scores[i]]
