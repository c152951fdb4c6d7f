# Nearest neighbours.
_target_: fslab.learners.KNN
n_neighbors: 1  # or `sqrt`
max_rows: 100000
random_state: ${seed}
regression:
  _target_: fslab.learners.KNNRegressor
  n_neighbors: 10
