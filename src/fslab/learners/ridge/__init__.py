"""Ridge regression, and its updates as columns enter or leave."""
