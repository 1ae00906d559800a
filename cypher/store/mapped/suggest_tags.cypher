// The library's suggest_tags, for the nodes with the ids $user and $resource; either may be -1. Reads only.
// $tags, $scores: the lists of a user or resource that has no node.
OPTIONAL MATCH (user WHERE id(user) = $user)
OPTIONAL MATCH (resource WHERE id(resource) = $resource)
WITH coalesce(user.suggestedTags, []) + coalesce(resource.suggestedTags, []) + $tags AS tags,
  coalesce(user.suggestedScores, []) + coalesce(resource.suggestedScores, []) + $scores AS scores
UNWIND range(0, size(tags) - 1) AS i
RETURN tags[i] AS tag, sum(scores[i]) AS score
ORDER BY score DESC, tag
LIMIT $k
