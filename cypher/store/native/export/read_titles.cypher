// $names: resources. The name and the title of each that has one, as one list of pairs. Reads only.
UNWIND $names AS name
MATCH (resource:Resource {name: name})
WITH [name, resource.title] AS pair
WHERE pair[1] IS NOT NULL
RETURN collect(pair) AS titles
