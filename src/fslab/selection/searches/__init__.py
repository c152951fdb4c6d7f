"""Searches: each proposes batches of subsets to an archive."""
