// Takes what write_tags stored from the tags that have no assignment any more. Safe to repeat.
MATCH (tag:Tag)
WHERE tag.suggestionPrior IS NOT NULL AND NOT EXISTS { (tag)<-[:TAGGED]-(:Post) }
REMOVE tag.mentionKey, tag.mentionTrust, tag.suggestionPrior
