// Which database this is, and when its server started. Reads only.
CALL db.info() YIELD id
CALL dbms.queryJmx('java.lang:type=Runtime') YIELD attributes
RETURN id, attributes.StartTime.value AS started
