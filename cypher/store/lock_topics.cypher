// The definitions of the saved topics, locked until the transaction ends. No row if there are none. Safe to repeat.
MATCH (state:FolkGraph)
WHERE size(state.topics) > 0
SET state.topics = state.topics
RETURN state.topics AS topics
