// Every property key that was ever used: Neo4j never forgets one. Reads only.
CALL db.propertyKeys() YIELD propertyKey
RETURN collect(propertyKey) AS keys
