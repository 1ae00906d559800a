// $names: of one LABEL. Those that have no assignment. Reads only.
UNWIND $names AS name
WITH name
WHERE NOT EXISTS { MATCH (node:LABEL {name: name}) WHERE EXISTS { (node)-[:POSTED|TAGGED|ON]-() } }
RETURN collect(name) AS names
