// The receipts for the values that we wrote to the property $key, in packed runs. Reads only.
MATCH (run:FolkGraphReceipts {key: $key})
RETURN run.packed AS packed
