// $names: tags. The tag that each of them became, if it was merged. Reads only.
UNWIND $names AS name
MATCH (alias:FolkGraphAlias {name: name})
RETURN name, alias.tag AS tag
