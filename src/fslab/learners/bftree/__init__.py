"""The best-first tree (Shi, 2007), in stages: splitting, growing, and choosing a size."""
