// $run: a random token. Marks the ranks as unfinished, and as this run's to write. Safe to repeat.
MATCH (state:FolkGraph)
SET state.run = $run
REMOVE state.fingerprint
