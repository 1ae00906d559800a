// The nodes of create_mark, also those of a job that was killed. Safe to repeat.
MATCH (mark:FolkGraphLock)
DELETE mark
RETURN count(*) AS marks
