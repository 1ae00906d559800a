"""What a resource's title, address and text say about its tags, and which other resources are like it."""
