// $ids: element ids of users, tags and resources, locked. Deletes those with no assignment, and returns their names.
// One that has a label or a relationship of an application's, or a key that does not match $ourKeys for its label,
// stays, without its rank and lists.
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
WITH node, label, toLower(label) AS kind, node.name AS name, id(node) AS number, elementId(node) AS id,
  EXISTS { (node)--() } OR size(labels(node)) > 1 OR any(key IN keys(node) WHERE NOT key =~ $ourKeys[label]) AS kept
WHERE name IS :: STRING NOT NULL
FOREACH (_ IN CASE WHEN kept THEN [1] END |
  FOREACH (key IN [key IN keys(node) WHERE key =~ $ourKeys[label] AND NOT key IN ['name', 'title', 'text']] |
    SET node[key] = null))
// Setting the name anew locks its index entry. A MERGE of it then waits and makes a new node, where it would fail.
FOREACH (_ IN CASE WHEN NOT kept THEN [1] END | REMOVE node.name SET node.name = name DELETE node)
RETURN kind, kept, collect(name) AS names, collect(number) AS ids, collect(id) AS elementIds
