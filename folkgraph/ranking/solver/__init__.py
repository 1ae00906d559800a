"""The linear system behind every ranking, and the exact and local ways to solve it. It knows numbers, not names."""
