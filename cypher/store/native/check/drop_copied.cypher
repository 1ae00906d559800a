// Takes from the node with the element id $id the properties that $kept has too, if only they would keep it from being
// deleted. $ourKeys: as in delete_orphans. Safe to repeat.
MATCH (old)
WHERE elementId(old) = $id AND size(labels(old)) = 1 AND NOT EXISTS { (old)--() }
MATCH (kept)
WHERE elementId(kept) = $kept
WITH old, kept, [key IN keys(old) WHERE NOT key =~ $ourKeys[labels(old)[0]]] AS theirs
WHERE all(key IN theirs WHERE old[key] = kept[key])
FOREACH (key IN theirs | SET old[key] = null)
