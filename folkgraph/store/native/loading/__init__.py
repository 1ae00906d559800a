"""Bringing a whole `Folksonomy` into the store: over Bolt, as a sync, or as files for the importer."""
