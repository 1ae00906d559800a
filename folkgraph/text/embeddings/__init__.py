"""Sentence embeddings: the encoders, and the vectors that they gave, in memory and on disk."""
