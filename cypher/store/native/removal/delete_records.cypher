// Up to $limit aliases and notes of removed names. Safe to repeat.
MATCH (record:FolkGraphAlias|FolkGraphGone)
WITH record LIMIT $limit
DELETE record
RETURN count(*) AS deleted
