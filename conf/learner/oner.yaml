# The best rule on one feature.
_target_: fslab.learners.OneR
min_bucket: 6
