// Whether any node has ever had a list of suggestions: Neo4j never forgets a property's key. Reads only.
CALL db.propertyKeys() YIELD propertyKey
RETURN 'suggestedTags' IN collect(propertyKey) AS ever
