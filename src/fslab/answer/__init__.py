"""The answer of ``fslab select``: which columns to keep, what is lost, and why."""
