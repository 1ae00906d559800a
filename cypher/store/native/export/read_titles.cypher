// $names: resources. The titles of those that have one. Reads only.
UNWIND $names AS name
MATCH (resource:Resource {name: name})
WHERE resource.title IS NOT NULL
RETURN name, resource.title AS title
