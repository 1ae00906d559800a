// Names with no assignment, but for those that an application's labels or relationships keep. Reads only.
MATCH (node:User|Tag|Resource)
WHERE NOT EXISTS { (node)--() } AND size(labels(node)) = 1 AND node.name IS :: STRING NOT NULL
RETURN toLower(labels(node)[0]) + ' ' + node.name AS example, elementId(node) AS id
