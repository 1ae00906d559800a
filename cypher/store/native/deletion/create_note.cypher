// $names: {id, user, tag, resource}, a random token and the names that this transaction removes.
// The note lasts until they are forgotten everywhere else.
CREATE (note:FolkGraphGone)
SET note = $names
