"""Computing jobs and recording their results."""
