# Nearest neighbours.
_target_: fslab.learners.KNN
n_neighbors: 1  # or `sqrt`
