"""A DVC project of one's own, around one table."""
