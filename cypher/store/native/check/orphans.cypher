// Names with no assignment, but for those that an application's labels, relationships or properties keep.
// $ourKeys: as in delete_orphans. Reads only.
MATCH (node:User|Tag|Resource)
WHERE NOT EXISTS { (node)--() } AND size(labels(node)) = 1 AND node.name IS :: STRING NOT NULL
  AND all(key IN keys(node) WHERE key =~ $ourKeys[labels(node)[0]])
RETURN toLower(labels(node)[0]) + ' ' + node.name AS example, elementId(node) AS id
