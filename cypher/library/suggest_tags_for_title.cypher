// Tags for a new resource, from its title and its user. It reads what `folkgraph precompute` stored.
// $title: any text, of which the first 300 characters count. $user: a name. Either may be null. $k: how many.
WITH 2.0 AS forNeighbours, 1.0 AS forMentions, 1.0 AS forUser, 0.1 AS forUse,
  toLower(left(coalesce($title, ''), 300)) AS title
// Words keep nothing that Lucene could read as syntax, but for the + of c++, which the search leaves out.
WITH *, reduce(spaced = '', sign IN [i IN range(0, size(title) - 1) | substring(title, i, 1)] | spaced + CASE
  WHEN sign =~ '[\\p{IsHan}\\p{IsHiragana}]' THEN ' ' + sign + ' '
  WHEN sign =~ '[\\p{L}\\p{N}\\p{M}+#]' THEN sign
  ELSE ' '
END) AS spaced
WITH *, [word IN split(spaced, ' ') WHERE word <> ''] AS words
CALL (words, forNeighbours, forMentions, forUser, forUse) {
  // The resources with the most similar titles vote. Lucene refuses an empty search, and ignores 'the'.
  OPTIONAL MATCH (state:FolkGraph {id: 'state'})
  WITH [word IN words WHERE NOT word IN coalesce(state.commonWords, [])] AS rare
  WITH reduce(terms = 'the', word IN rare | terms + ' ' + replace(word, '+', ' ')) AS terms
  CALL db.index.fulltext.queryNodes('folkgraph_resource_title', terms, {limit: 30}) YIELD node, score
  WITH collect({resource: node, weight: score ^ 2}) AS neighbours, sum(score ^ 2) AS total
  UNWIND neighbours AS neighbour
  WITH neighbour.resource AS resource, neighbour.weight / total AS share
  WITH share, COLLECT { MATCH (resource)<-[:ON]-(post:Post) RETURN post LIMIT 20 } AS posts
  UNWIND posts AS post
  MATCH (post)-[:TAGGED]->(found:Tag)
  RETURN found.name AS tag, forNeighbours * share / size(posts) AS part
UNION ALL
  // A tag that up to four words in a row spell counts as far as such a mention was right before.
  UNWIND range(0, size(words) - 1) AS first
  UNWIND range(1, 4) AS length
  WITH reduce(joined = '', word IN words[first..first + length] | joined + word) AS joined
  WITH DISTINCT CASE WHEN size(joined) > 3 AND joined ENDS WITH 's' THEN left(joined, size(joined) - 1) ELSE joined END AS key
  MATCH (found:Tag {mentionKey: key})
  RETURN found.name AS tag, forMentions * found.mentionTrust AS part
UNION ALL
  MATCH (user:User {name: $user})
  WITH user, [i IN range(0, size(user.suggestedScores) - 1) WHERE user.suggestedScores[i] > 0] AS liked
  WITH user, liked, reduce(total = 0.0, i IN liked | total + user.suggestedScores[i]) AS total
  UNWIND liked AS i
  RETURN user.suggestedTags[i] AS tag, forUser * user.suggestedScores[i] / total AS part
UNION ALL
  // The most used tags, so that there is always an answer.
  MATCH (found:Tag)
  WHERE found.suggestionPrior IS NOT NULL
  WITH found ORDER BY found.suggestionPrior DESC LIMIT 50
  RETURN found.name AS tag, forUse * found.suggestionPrior AS part
}
RETURN tag, sum(part) AS score
ORDER BY score DESC, tag
LIMIT $k
