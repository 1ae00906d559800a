// Drops the constraint called CONSTRAINT_NAME. Safe to repeat.
DROP CONSTRAINT CONSTRAINT_NAME IF EXISTS
