// Takes tags from a user's post on a resource. $user, $resource: strings. $tags: a list of strings, or null for all.
// A post, a user, a tag or a resource goes with its last assignment, unless you gave it something of your own.
// Returns the number of assignments that went. Safe to repeat. Run it as you run add_post.cypher.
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
WHERE date('Removal refused: ' + CASE
  WHEN state.formatVersion <> 1 OR state.mapping IS NOT NULL THEN 'the store has another format or a saved mapping'
END) IS NULL
MATCH (post:Post {key: size(userName) + ':' + userName + ':' + resourceName})
SET post.key = post.key // the lock
WITH state, post, [(user)-[:POSTED]->(post)-[:ON]->(resource) | [user, resource]] AS pairs,
  [(post)-[assignment:TAGGED]->(tag) WHERE $tags IS NULL OR tag.name IN tagNames | assignment] AS going
WHERE going <> []
WITH state, post, going, [pair IN pairs | [node IN pair | elementId(node)]] AS ends,
  [assignment IN going | endNode(assignment)] + reduce(both = [], pair IN pairs | both + pair) AS nodes
FOREACH (assignment IN going | DELETE assignment)
WITH state, post, ends, nodes, size(going) AS removed
CALL (post) {
  WITH post WHERE NOT EXISTS { (post)-[:TAGGED]->() }
  WITH post, post.key AS key, [(post)<-[edge:POSTED]-() | edge] + [(post)-[edge:ON]->() | edge] AS edges
  WITH post, key, edges,
    COUNT { (post)--() } > size(edges) OR size(labels(post)) > 1 OR any(other IN keys(post) WHERE other <> 'key') AS shared
  FOREACH (edge IN edges | DELETE edge)
  FOREACH (_ IN CASE WHEN shared THEN [1] END | REMOVE post:Post, post.key)
  FOREACH (_ IN CASE WHEN NOT shared THEN [1] END | REMOVE post.key SET post.key = key DELETE post)
}
CALL (nodes) { UNWIND nodes AS node WITH node ORDER BY elementId(node) SET node.rank = node.rank } // their locks
CALL (state, nodes) {
  UNWIND nodes AS node
  WITH DISTINCT node, [label IN labels(node) WHERE label IN ['User', 'Tag', 'Resource']][0] AS label
  WHERE CASE label
    WHEN 'User' THEN NOT EXISTS { (node)-[:POSTED]->(:Post) }
    WHEN 'Tag' THEN NOT EXISTS { (node)<-[:TAGGED]-(:Post) }
    WHEN 'Resource' THEN NOT EXISTS { (node)<-[:ON]-(:Post) }
  END
  WITH node, label, node.name AS name, 'name|rank|folkrank_.*|' + CASE label
    WHEN 'User' THEN 'suggested(Tags|Scores)'
    WHEN 'Tag' THEN 'mention(Key|Trust)|suggestionPrior'
    ELSE 'suggested(Tags|Scores)|title|text' END AS ours
  WITH node, label, name, ours,
    EXISTS { (node)--() } OR size(labels(node)) > 1 OR any(key IN keys(node) WHERE NOT key =~ ours) AS kept
  FOREACH (_ IN CASE WHEN kept THEN [1] END |
    FOREACH (key IN [key IN keys(node) WHERE key =~ ours AND NOT key IN ['name', 'title', 'text']] | SET node[key] = null))
  FOREACH (_ IN CASE WHEN NOT kept THEN [1] END | REMOVE node.name SET node.name = name DELETE node)
  // Where stored lists or topics may hold the name, a note has folkgraph's next job take it out of them.
  FOREACH (_ IN CASE WHEN (label = 'Tag' AND state.precomputed IS NOT NULL) OR state.topics <> [] THEN [1] END |
    CREATE (:FolkGraphGone {id: randomUUID(), user: [one IN [name] WHERE label = 'User'],
      tag: [one IN [name] WHERE label = 'Tag'], resource: [one IN [name] WHERE label = 'Resource']}))
}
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
RETURN sum(removed) AS removed
