// $names, $titles: parallel lists. Safe to repeat.
UNWIND range(0, size($names) - 1) AS i
MATCH (resource:Resource {name: $names[i]})
SET resource.title = $titles[i]
