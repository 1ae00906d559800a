// $packed: receipts for values that this transaction writes to the property $key.
CREATE (:FolkGraphReceipts {key: $key, packed: $packed})
