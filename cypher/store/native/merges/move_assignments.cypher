// $posts: element ids, locked. Their assignments of the tag $name become ones of $tag, with the earlier time where a
// post has both, and any other properties that it lacks. Safe to repeat.
MERGE (target:Tag {name: $tag})
WITH target
UNWIND $posts AS id
MATCH (post)
WHERE elementId(post) = id
WITH post, target, [(post)-[old:TAGGED]->(tag) WHERE tag.name = $name | old] AS olds,
  [(post)-[new:TAGGED]->(tag) WHERE tag = target | new] AS news
WHERE olds <> []
WITH post, target, olds, news,
  reduce(at = null, one IN olds + news | CASE WHEN at IS NULL OR one.at < at THEN one.at ELSE at END) AS at
FOREACH (new IN news |
  FOREACH (old IN olds | FOREACH (key IN keys(old) | SET new[key] = coalesce(new[key], old[key])))
  SET new.at = at)
FOREACH (old IN CASE WHEN news = [] THEN olds[..1] END |
  CREATE (post)-[new:TAGGED]->(target)
  SET new = properties(old), new.at = at)
FOREACH (old IN olds | DELETE old)
RETURN count(*) AS moved, count(CASE WHEN news <> [] THEN 1 END) AS doubled
