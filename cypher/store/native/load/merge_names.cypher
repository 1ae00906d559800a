// $names: of users, tags or resources, of one LABEL. Safe to repeat.
UNWIND $names AS name
MERGE (:LABEL {name: name})
