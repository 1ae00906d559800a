// $ids: the tokens of notes of note_gone. Safe to repeat.
MATCH (note:FolkGraphGone)
WHERE note.id IN $ids
DELETE note
