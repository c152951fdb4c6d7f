# A best-first tree, pruned by cross-validation.
_target_: fslab.learners.BFTree
random_state: ${seed}
n_folds: 5
min_weight: 2
