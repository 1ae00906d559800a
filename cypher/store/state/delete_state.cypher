// Forgets the mapping, the saved topics and the last ranking. Safe to repeat.
MATCH (state:FolkGraph)
DELETE state
