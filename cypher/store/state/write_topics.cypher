// $topics: the definition of each saved topic, as JSON. Safe to repeat.
MATCH (state:FolkGraph)
SET state.topics = $topics
