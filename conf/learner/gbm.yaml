# Gradient-boosted trees.
_target_: fslab.learners.GradientBoosting
n_estimators: auto  # stop early, on inner folds
learning_rate: 0.1
max_leaves: auto
max_depth: null
min_samples_leaf: auto
max_features: auto
l2_regularization: 1.0
random_state: ${seed}
regression:
  _target_: fslab.learners.GradientBoostingRegressor
