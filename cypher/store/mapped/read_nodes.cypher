// $ids: of nodes. Those that are still there, with the properties $name, $title and $text (or '' for none), as
// parallel lists, and a list of labels of which each has one ('' if it has none). Reads only.
UNWIND $ids AS id
MATCH (node)
WHERE id(node) = id
RETURN collect(id) AS id, collect(coalesce(toStringOrNull(node[$name]), '')) AS name,
  collect(CASE WHEN $title IS NOT NULL THEN coalesce(toStringOrNull(node[$title]), '') END) AS title,
  collect(CASE WHEN $text IS NOT NULL THEN coalesce(toStringOrNull(node[$text]), '') END) AS text,
  collect(DISTINCT coalesce(labels(node)[0], '')) AS labels
