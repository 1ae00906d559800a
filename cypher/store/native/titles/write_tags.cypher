// $names: tags. $keys, $trusts and $priors run parallel to it. A tag with no assignment gets nothing. Safe to repeat.
UNWIND range(0, size($names) - 1) AS i
MATCH (tag:Tag {name: $names[i]})
WHERE EXISTS { (tag)<-[:TAGGED]-(:Post) }
SET tag.mentionKey = $keys[i], tag.mentionTrust = $trusts[i], tag.suggestionPrior = $priors[i]
