// The saved topics, each with its definition as JSON.
// $k: how many.
MATCH (state:FolkGraph)
UNWIND state.topics AS definition
RETURN split(definition, '"')[3] AS topic, definition
ORDER BY topic
LIMIT $k
