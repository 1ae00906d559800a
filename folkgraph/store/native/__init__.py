"""folkgraph's schema: `(:User)-[:POSTED]->(:Post)-[:ON]->(:Resource)` and `(:Post)-[:TAGGED]->(:Tag)`."""
