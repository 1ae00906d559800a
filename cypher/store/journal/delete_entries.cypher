// The whole journal. Safe to repeat.
MATCH (entry:FolkGraphChange)
DELETE entry
RETURN count(*) AS entries
