# RIPPER, which is Weka's JRip.
_target_: fslab.learners.RIPPER
random_state: ${seed}
n_folds: 3
min_weight: 2
n_optimizations: 2
max_rows: 200000  # it samples a taller table
