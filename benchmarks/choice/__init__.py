"""The columns that ``fslab select`` keeps, beside those that its peers keep."""
