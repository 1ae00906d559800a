// Makes sure that this transaction changes something, so that Neo4j counts its commit. delete_marks takes the node away.
// It has the label of the locks, which are never committed, since a new label would cost a commit of its own.
CREATE (:FolkGraphLock)
