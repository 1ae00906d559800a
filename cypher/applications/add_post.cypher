// Adds tags to a user's post on a resource, now. $user, $resource: strings. $tags: a list of strings. Safe to repeat.
// $resource may also be a map of `name`, `title` and `text`. A title or a text that is left out stays as it is.
// Returns the names as they are stored. It normalises them, follows aliases, and leaves out blank tags.
// Run it in a transaction function, and again on Neo.ClientError.Statement.EntityNotFound. See docs/operations/editing.md.
OPTIONAL MATCH (state:FolkGraph {id: 'state'})
WITH state, '\t\n\u000B\f\r\u001C\u001D\u001E\u001F \u0085\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006'
  + '\u2007\u2008\u2009\u200A\u2028\u2029\u202F\u205F\u3000' AS spaces
WITH state, spaces, [$resource, 0][0] AS given // through a mixed list, or Cypher would insist on one type
WITH state, spaces, CASE WHEN given IS :: MAP THEN given ELSE {name: given} END AS given
WITH state, nullIf(btrim(given.title, spaces), '') AS title, nullIf(btrim(given.text, spaces), '') AS body,
  normalize(btrim($user, spaces)) AS userName, normalize(btrim(given.name, spaces)) AS resourceName, COLLECT {
  UNWIND $tags AS typed
  WITH split(CASE WHEN state.keepCase THEN typed ELSE toLower(typed) END, split(spaces, '')) AS words
  WITH normalize(substring(reduce(text = '', word IN [word IN words WHERE word <> ''] | text + ' ' + word), 1)) AS name
  WHERE name <> ''
  OPTIONAL MATCH (alias:FolkGraphAlias {name: name})
  RETURN DISTINCT coalesce(alias.tag, name) AS tag
  ORDER BY tag
} AS tagNames
WITH userName, resourceName, tagNames, title, body, CASE
  WHEN state.keepCase IS NULL THEN 'there is no store yet, so run folkgraph load or folkgraph add once'
  WHEN state.formatVersion <> 1 OR state.mapping IS NOT NULL THEN 'the store has another format or a saved mapping'
  WHEN coalesce(userName, '') = '' OR coalesce(resourceName, '') = '' THEN 'the user or the resource is blank'
  WHEN NOT 0 < size(tagNames) <= 10000 THEN 'a post needs from 1 to 10,000 tags'
  WHEN size(body) > 20000 THEN 'the text has more than 20,000 characters'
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
FOREACH (_ IN CASE WHEN coalesce(title, body) IS NOT NULL THEN [1] END |
  SET resource.title = coalesce(title, resource.title), resource.text = coalesce(body, resource.text))
MERGE (post:Post {key: size(userName) + ':' + userName + ':' + resourceName})
ON MATCH SET post.key = post.key // the lock, so that a removal comes wholly before or after
MERGE (user)-[:POSTED]->(post)
MERGE (post)-[:ON]->(resource)
FOREACH (name IN tagNames |
  MERGE (tag:Tag {name: name})
  MERGE (post)-[assignment:TAGGED]->(tag)
  SET assignment.at = CASE WHEN assignment.at <= datetime() THEN assignment.at ELSE datetime() END)
WITH userName, resourceName, tagNames, [[elementId(user), elementId(resource)]] AS ends
// The journal. A transaction must never have two entries, so one that may be of an earlier statement of ours is added to.
CALL (ends) {
  UNWIND ends AS pair
  WITH [id IN pair | toInteger(last(split(id, ':')))] AS ids, datetime.transaction().epochMillis AS began,
    datetime.statement().epochMillis AS asked, datetime.realtime() AS now
  WITH ids, began, asked, now, COLLECT {
    MATCH (ours:FolkGraphChange)
    WHERE began * 1000000 <= ours.at < (asked + 1) * 1000000 AND ours.began = began
    RETURN ours.at LIMIT 1
  }[0] AS date
  MERGE (entry:FolkGraphChange {at: coalesce(date, now.epochSeconds * 1000000000 + now.nanosecond)})
  ON CREATE SET entry.commits = CASE WHEN asked > began THEN 0 END // it cannot vouch for a statement that came before
  SET entry += CASE WHEN size(entry.users) >= 1000 THEN {unlisted: true} ELSE
    {began: began, users: coalesce(entry.users, []) + ids[0], resources: coalesce(entry.resources, []) + ids[1]} END
  WITH entry
  WHERE rand() < 0.02
  CALL () { MATCH (any:FolkGraphChange) RETURN count(any) AS entries }
  CALL (entries) {
    WITH entries WHERE entries > 10000
    MATCH (old:FolkGraphChange) WHERE old.at >= 0
    WITH old ORDER BY old.at LIMIT 200
    DELETE old
  }
}
RETURN userName AS user, resourceName AS resource, tagNames AS tags
