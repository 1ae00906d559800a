// $names: for the label that replaces Kind. Those that have no assignment. Reads only.
UNWIND $names AS name
WITH name
WHERE NOT EXISTS { MATCH (node:Kind {name: name}) WHERE EXISTS { (node)-[:POSTED|TAGGED|ON]-() } }
RETURN collect(name) AS names
