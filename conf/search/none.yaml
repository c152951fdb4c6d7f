# For selector=none, which searches nothing.
