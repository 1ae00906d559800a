// $names: of tags. Those that are not there. Reads only.
UNWIND $names AS name
WITH name
WHERE NOT EXISTS { (:Tag {name: name}) }
RETURN collect(name) AS names
