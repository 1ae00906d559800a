// Drops the index called INDEX_NAME. Safe to repeat.
DROP INDEX INDEX_NAME IF EXISTS
