// Drops the index called NAME. Safe to repeat.
DROP INDEX NAME IF EXISTS
