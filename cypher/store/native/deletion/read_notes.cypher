// The notes of create_note, less the names that have assignments again. Reads only.
MATCH (note:FolkGraphGone)
RETURN note.id AS id,
  [name IN note.user WHERE NOT EXISTS { (:User {name: name})-[:POSTED]->() }] AS user,
  [name IN note.tag WHERE NOT EXISTS { (:Tag {name: name})<-[:TAGGED]-() }] AS tag,
  [name IN note.resource WHERE NOT EXISTS { (:Resource {name: name})<-[:ON]-() }] AS resource
