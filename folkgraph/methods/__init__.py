"""Tag recommenders behind one protocol. This file imports nothing, because `--help` shows the methods' names."""
