// Waits for up to a day until the index called $name is filled. Reads only.
CALL db.awaitIndex($name, 86400)
