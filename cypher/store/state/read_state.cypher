// The format version, the settings and the last ranking; no row before the first load. Reads only.
MATCH (state:FolkGraph)
RETURN properties(state) AS state
