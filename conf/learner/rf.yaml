# scikit-learn's random forest.
_target_: fslab.learners.RandomForest
n_estimators: 100
random_state: ${seed}
