// $entry: what this transaction changed. Past $kept entries, it also deletes the oldest, now and then.
// The statements of cypher/applications end in the same way.
WITH datetime.realtime() AS now
CREATE (entry:FolkGraphChange)
SET entry = $entry, entry.at = now.epochSeconds * 1000000000 + now.nanosecond
WITH entry.at AS date
CALL () {
  WITH rand() < 0.02 AS due WHERE due
  CALL () { MATCH (any:FolkGraphChange) RETURN count(any) AS entries }
  CALL (entries) {
    WITH entries WHERE entries > $kept
    MATCH (old:FolkGraphChange) WHERE old.at >= 0
    WITH old ORDER BY old.at LIMIT 200
    DELETE old
  }
}
RETURN date
