// The entries from $since on, or else from $window nanoseconds ago. The sizes are read before them. Reads only.
WITH datetime.realtime() AS clock
WITH clock.epochSeconds * 1000000000 + clock.nanosecond AS now
CALL () { MATCH (post:Post) RETURN count(post) AS posts }
CALL () { MATCH (:Post)-[assignment:TAGGED]->() RETURN count(assignment) AS assignments }
WITH now, posts, assignments, coalesce($since, now - $window) AS since
CALL (since) {
  MATCH (entry:FolkGraphChange)
  WHERE entry.at >= since
  RETURN collect([entry.at, coalesce(entry.commits, 1), entry.more IS NOT NULL, entry.unlisted IS NOT NULL,
    coalesce(entry.users, []), coalesce(entry.resources, [])]) AS entries
}
RETURN now, posts, assignments, entries
