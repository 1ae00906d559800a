// $keys, $labels: property keys and labels, which no node gets yet. Safe to repeat.
CALL () { UNWIND $keys AS key CALL db.createProperty(key) RETURN count(*) AS keys }
CALL () { UNWIND $labels AS label CALL db.createLabel(label) RETURN count(*) AS labels }
RETURN keys, labels
