// $names: of users, tags or resources, whose label replaces Kind. Safe to repeat.
UNWIND $names AS name
MERGE (:Kind {name: name})
