"""Everything that speaks Cypher. A database is read through one schema, `native` or `mapped`: see `schemas.py`."""
