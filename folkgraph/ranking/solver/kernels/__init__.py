"""Numba kernels. They see only arrays."""
