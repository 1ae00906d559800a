// Every merged tag, and the tag that it became. Reads only.
MATCH (alias:FolkGraphAlias)
RETURN alias.name AS name, alias.tag AS tag
