// $state: the properties of a new store. The node goes, unless nodes with the store's labels remain. Safe to repeat.
MATCH (state:FolkGraph)
SET state = $state
WITH state
WHERE NOT EXISTS { MATCH (:User|Tag|Resource|Post) }
DELETE state
