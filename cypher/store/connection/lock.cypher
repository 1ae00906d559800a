// $name: the lock. Waits while another transaction holds it. Never committed: the lock ends with the transaction.
MERGE (:FolkGraphLock {name: $name})
