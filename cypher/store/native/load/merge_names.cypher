// $names: of users, tags or resources, of one LABEL. Returns their node ids, in the same order. Safe to repeat.
UNWIND $names AS name
MERGE (node:LABEL {name: name})
RETURN collect(id(node)) AS ids
