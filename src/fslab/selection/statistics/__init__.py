"""Counts and distances that several scores and selectors share."""
