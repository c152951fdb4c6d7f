# Every column that a forest finds more important than shuffled columns.
_target_: fslab.selection.Boruta
alpha: 0.05
max_iter: 100
keep_tentative: false
n_estimators: auto
max_depth: 10
keep: null  # columns to keep in any case
random_state: ${seed}
space:
  keep_tentative: [false, true]
