// The token of the ranking that may write. Reads only.
MATCH (state:FolkGraph)
RETURN state.run AS run
