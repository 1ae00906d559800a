// Adds tags to a user's post on a resource, now. $user, $resource: strings. $tags: a list of strings. Safe to repeat.
// Returns the names as they are stored. It normalises them, follows aliases, and leaves out blank tags.
// Run it in a transaction function, and again on Neo.ClientError.Statement.EntityNotFound. See docs/editing.md.
OPTIONAL MATCH (state:FolkGraph {id: 'state'})
WITH state, '\t\n\u000B\f\r\u001C\u001D\u001E\u001F \u0085\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006'
  + '\u2007\u2008\u2009\u200A\u2028\u2029\u202F\u205F\u3000' AS spaces
WITH state, normalize(btrim($user, spaces)) AS userName, normalize(btrim($resource, spaces)) AS resourceName, COLLECT {
  UNWIND $tags AS typed
  WITH split(CASE WHEN state.keepCase THEN typed ELSE toLower(typed) END, split(spaces, '')) AS words
  WITH normalize(substring(reduce(text = '', word IN [word IN words WHERE word <> ''] | text + ' ' + word), 1)) AS name
  WHERE name <> ''
  OPTIONAL MATCH (alias:FolkGraphAlias {name: name})
  RETURN DISTINCT coalesce(alias.tag, name) AS tag
  ORDER BY tag
} AS tagNames
WITH userName, resourceName, tagNames, CASE
  WHEN state.keepCase IS NULL THEN 'there is no store yet, so run folkgraph load or folkgraph add once'
  WHEN state.formatVersion <> 1 OR state.mapping IS NOT NULL THEN 'the store has another format or a saved mapping'
  WHEN coalesce(userName, '') = '' OR coalesce(resourceName, '') = '' THEN 'the user or the resource is blank'
  WHEN NOT 0 < size(tagNames) <= 10000 THEN 'a post needs from 1 to 10,000 tags'
  WHEN any(name IN [userName, resourceName] + tagNames WHERE CASE
    WHEN size(name) <= 1000 THEN false
    WHEN size(name) > 4000 THEN true
    ELSE 4000 < reduce(bytes = 0, letter IN [i IN range(0, size(name) - 1) | substring(name, i, 1)] | bytes + CASE
      WHEN letter =~ '[\\x00-\\x7F]' THEN 1
      WHEN letter =~ '[\\x{80}-\\x{7FF}]' THEN 2
      WHEN letter =~ '[\\x{800}-\\x{FFFF}]' THEN 3
      ELSE 4 END)
  END) THEN 'a name has more than 4,000 bytes'
END AS refusal
// Cypher cannot raise an error of its own. A date that it cannot parse makes one that quotes the reason.
WHERE date('Post refused: ' + refusal) IS NULL
MERGE (user:User {name: userName})
MERGE (resource:Resource {name: resourceName})
MERGE (post:Post {key: size(userName) + ':' + userName + ':' + resourceName})
ON MATCH SET post.key = post.key // the lock, so that a removal comes wholly before or after
MERGE (user)-[:POSTED]->(post)
MERGE (post)-[:ON]->(resource)
FOREACH (name IN tagNames |
  MERGE (tag:Tag {name: name})
  MERGE (post)-[assignment:TAGGED]->(tag)
  SET assignment.at = CASE WHEN assignment.at <= datetime() THEN assignment.at ELSE datetime() END)
RETURN userName AS user, resourceName AS resource, tagNames AS tags
