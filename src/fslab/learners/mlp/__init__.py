"""A multilayer perceptron, trained one row at a time."""
