"""Changing what is stored: single posts, removals, merges and repairs. `deletion.py` is what they share."""
