// $name: forgets that alias. $tag: forgets every alias of that tag. Either may be null. Safe to repeat.
MATCH (alias:FolkGraphAlias)
WHERE alias.name = $name OR alias.tag = $tag
DELETE alias
RETURN count(*) AS aliases
