"""The data that `serve` keeps in memory, and where it comes from."""
