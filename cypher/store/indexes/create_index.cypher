// An index called NAME on the property KEY of a LABEL, unless the application has one there. Safe to repeat.
CREATE RANGE INDEX NAME IF NOT EXISTS FOR (node:LABEL) ON (node.KEY)
