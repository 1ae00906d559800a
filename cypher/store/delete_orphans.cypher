// $ids: element ids of users, tags and resources, locked. Deletes those with no assignment, and returns their names.
// One that an application has attached a label or a relationship to stays, without its rank and lists.
// Not DETACH DELETE: if another writer has just used the node, this must fail and run again. Safe to repeat.
UNWIND $ids AS id
MATCH (node)
WHERE elementId(node) = id
WITH node, [label IN labels(node) WHERE label IN ['User', 'Tag', 'Resource']][0] AS label
WHERE CASE label
  WHEN 'User' THEN NOT EXISTS { (node)-[:POSTED]->(:Post) }
  WHEN 'Tag' THEN NOT EXISTS { (node)<-[:TAGGED]-(:Post) }
  WHEN 'Resource' THEN NOT EXISTS { (node)<-[:ON]-(:Post) }
END
WITH node, toLower(label) AS kind, node.name AS name, EXISTS { (node)--() } OR size(labels(node)) > 1 AS kept
WHERE name IS :: STRING NOT NULL
FOREACH (_ IN CASE WHEN kept THEN [1] END |
  FOREACH (key IN [key IN keys(node) WHERE key =~ 'rank|suggested(Tags|Scores)|folkrank_.*'] | SET node[key] = null))
// Setting the name anew locks its index entry. A MERGE of it then waits and makes a new node, where it would fail.
FOREACH (_ IN CASE WHEN NOT kept THEN [1] END | REMOVE node.name SET node.name = name DELETE node)
RETURN kind, kept, collect(name) AS names
