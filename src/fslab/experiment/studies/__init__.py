"""Grids of runs that resume where they stopped."""
