// $key: a property key, which no node gets yet. Safe to repeat.
CALL db.createProperty($key)
