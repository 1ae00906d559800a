"""An application's schema, read through its query. Only scores and lists are written there."""
