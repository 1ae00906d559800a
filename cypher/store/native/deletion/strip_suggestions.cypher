// $tags: a map whose keys are tags that have gone. Takes them from the lists of the nodes with ids from $first to
// $last of one LABEL. Safe to repeat.
UNWIND range($first, $last) AS id
MATCH (node:LABEL)
WHERE id(node) = id AND any(tag IN node.suggestedTags WHERE $tags[tag])
SET node.rank = node.rank // the lock, before the lists are read again
WITH node, node.suggestedTags AS tags, node.suggestedScores AS scores
WITH node, tags, scores, [i IN range(0, size(tags) - 1) WHERE $tags[tags[i]] IS NULL] AS kept
SET node.suggestedTags = [i IN kept | tags[i]], node.suggestedScores = [i IN kept | scores[i]]
