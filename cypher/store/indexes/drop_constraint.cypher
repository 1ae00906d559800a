// Drops the constraint called NAME. Safe to repeat.
DROP CONSTRAINT NAME IF EXISTS
