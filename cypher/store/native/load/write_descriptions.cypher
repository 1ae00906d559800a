// $names, $titles, $texts: parallel lists. A null leaves the stored value. Returns the resources' ids. Safe to repeat.
UNWIND range(0, size($names) - 1) AS i
MATCH (resource:Resource {name: $names[i]})
SET resource.title = coalesce($titles[i], resource.title), resource.text = coalesce($texts[i], resource.text)
RETURN collect(id(resource)) AS resources
