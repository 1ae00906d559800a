// The definitions of the saved topics, locked until the transaction ends. Safe to repeat.
MATCH (state:FolkGraph)
SET state.topics = state.topics
RETURN coalesce(state.topics, []) AS topics
