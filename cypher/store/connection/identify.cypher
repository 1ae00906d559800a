// Which database this is. Reads only.
CALL db.info() YIELD id
RETURN id
