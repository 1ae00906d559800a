"""Everything that speaks Cypher. The driver's errors become folkgraph's here."""
