// $properties: to set, or to remove where null. $version: the format's, for a new node. Safe to repeat.
MERGE (state:FolkGraph {id: 'state'})
ON CREATE SET state.formatVersion = $version, state.birth = randomUUID()
SET state += $properties
