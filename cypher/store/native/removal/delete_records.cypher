// Up to $limit aliases, notes of removed names and entries of the journal. Safe to repeat.
MATCH (record:FolkGraphAlias|FolkGraphGone|FolkGraphChange)
WITH record LIMIT $limit
DELETE record
RETURN count(*) AS deleted
