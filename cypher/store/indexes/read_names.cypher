// Every index, whoever made it, but for the two that each database starts with. Reads only.
SHOW INDEXES YIELD name, type
WHERE type <> 'LOOKUP'
RETURN collect(name) AS names
