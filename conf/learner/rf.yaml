# A random forest.
_target_: fslab.learners.RandomForest
n_estimators: 100
random_state: ${seed}
max_features: sqrt
max_depth: null
min_samples_leaf: 1
regression:
  _target_: fslab.learners.RandomForestRegressor
  max_features: 1.0
  min_samples_leaf: auto
