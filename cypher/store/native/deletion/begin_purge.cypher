// Dates every earlier snapshot. Its lock also waits for those who are writing names into topics and lists.
MATCH (state:FolkGraph)
SET state.lastRemoval = randomUUID()
