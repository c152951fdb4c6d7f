"""``AutoSelector``: its rankings, how it compares them, and the size that it takes."""
