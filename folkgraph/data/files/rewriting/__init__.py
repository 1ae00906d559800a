"""Copying a file with other tags, and with every other byte as it was."""
