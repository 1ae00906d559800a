// The indexes and constraints that folkgraph made. Reads only.
SHOW INDEXES YIELD name, owningConstraint
WHERE name STARTS WITH 'folkgraph_'
RETURN name, owningConstraint IS NOT NULL AS isConstraint
