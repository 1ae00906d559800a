// The best users by global rank.
// $k: how many.
MATCH (user:User)
WHERE user.rank IS NOT NULL
RETURN user.name AS user, user.rank AS rank
ORDER BY rank DESC, user
LIMIT $k
