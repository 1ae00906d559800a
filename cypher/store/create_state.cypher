// $state: the properties of a new store. The first load wins. Safe to repeat.
MERGE (state:FolkGraph {id: $state.id})
ON CREATE SET state += $state
RETURN properties(state) AS state
