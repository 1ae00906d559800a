// The indexes on one property of one label that are in working order, whatever their names. Reads only.
SHOW INDEXES YIELD type, state, labelsOrTypes, properties, owningConstraint
WHERE type = 'RANGE' AND state <> 'FAILED' AND size(properties) = 1
RETURN labelsOrTypes[0] AS label, properties[0] AS property, owningConstraint IS NOT NULL AS unique
