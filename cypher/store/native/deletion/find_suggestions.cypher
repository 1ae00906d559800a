// The ids of the nodes whose lists hold one of the $tags, from the full-text $index. Reads only.
UNWIND $tags AS tag
CALL db.index.fulltext.queryNodes($index, '"' + replace(replace(tag, '\\', '\\\\'), '"', '\\"') + '"') YIELD node
RETURN collect(DISTINCT id(node)) AS ids
