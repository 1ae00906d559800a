// Tags that have assignments although they are aliases. Reads only.
MATCH (alias:FolkGraphAlias)
MATCH (tag:Tag {name: alias.name})
WHERE EXISTS { (tag)<-[:TAGGED]-(:Post) }
RETURN alias.name AS example, alias.tag AS tag
