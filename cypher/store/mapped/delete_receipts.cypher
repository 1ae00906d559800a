// Deletes the receipts for the property $key. Safe to repeat.
MATCH (run:FolkGraphReceipts {key: $key})
DELETE run
