// Up to $limit aliases, notes of removed names, receipts and entries of the journal. Safe to repeat.
MATCH (record:FolkGraphAlias|FolkGraphGone|FolkGraphReceipts|FolkGraphChange)
WITH record LIMIT $limit
DELETE record
RETURN count(*) AS deleted
