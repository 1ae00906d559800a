// The indexes that are in working order. A constraint's index has the constraint's name. Reads only.
SHOW INDEXES YIELD name, state, properties, owningConstraint
WHERE state = 'ONLINE' AND (owningConstraint IS NOT NULL OR properties IN [['rank'], ['at']])
RETURN collect(name) AS names
