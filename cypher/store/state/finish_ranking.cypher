// $ranking: the run's settings, error bound and fingerprint. Safe to repeat.
MATCH (state:FolkGraph)
SET state += $ranking, state.rankedAt = datetime()
