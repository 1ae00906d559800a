// $ids: of nodes. Those that have the property KEY, and its values, as parallel lists. Reads only.
UNWIND $ids AS id
MATCH (node)
WHERE id(node) = id
WITH id, [node.KEY] AS read // once, so that a change meanwhile cannot put the lists out of step
WHERE read[0] IS NOT NULL
RETURN collect(id) AS ids, collect(read[0]) AS values
