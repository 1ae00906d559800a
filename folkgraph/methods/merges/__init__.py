"""Finding tags that mean the same."""
