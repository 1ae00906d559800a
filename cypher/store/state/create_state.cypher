// $state: the properties of a new store. The first load wins. Safe to repeat.
// The node may be there with no keepCase, where it only lists what `rank --query` wrote.
MERGE (state:FolkGraph {id: $state.id})
ON CREATE SET state += $state
SET state.keepCase = coalesce(state.keepCase, $state.keepCase)
RETURN properties(state) AS state
