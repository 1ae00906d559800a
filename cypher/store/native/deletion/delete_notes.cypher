// $ids: the tokens of notes of create_note. Safe to repeat.
MATCH (note:FolkGraphGone)
WHERE note.id IN $ids
DELETE note
