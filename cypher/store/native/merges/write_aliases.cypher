// Makes each of $names an alias of $tag, and so their own aliases too. Safe to repeat.
CALL () { MATCH (alias:FolkGraphAlias {name: $tag}) DELETE alias }
CALL () { MATCH (alias:FolkGraphAlias) WHERE alias.tag IN $names SET alias.tag = $tag }
UNWIND $names AS name
MERGE (alias:FolkGraphAlias {name: name})
SET alias.tag = $tag
