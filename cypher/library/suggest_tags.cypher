// Tags for a post, from the lists that `folkgraph precompute` stored on its user and its resource.
// $user, $resource: their names; either may be unknown or null. $k: how many.
OPTIONAL MATCH (user:User {name: $user})
OPTIONAL MATCH (resource:Resource {name: $resource})
WITH coalesce(user.suggestedTags, []) + coalesce(resource.suggestedTags, []) AS tags,
  coalesce(user.suggestedScores, []) + coalesce(resource.suggestedScores, []) AS scores
UNWIND range(0, size(tags) - 1) AS i
RETURN tags[i] AS tag, sum(scores[i]) AS score
ORDER BY score DESC, tag
LIMIT $k
