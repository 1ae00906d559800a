// The best users of a saved topic.
// $topic: its name, which replaces TOPIC in the text, since a key given as a parameter would use no index. $k: how many.
MATCH (user:User)
WHERE user.folkrank_TOPIC IS NOT NULL
RETURN user.name AS user, user.folkrank_TOPIC AS score
ORDER BY score DESC, user
LIMIT $k
