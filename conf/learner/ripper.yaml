# RIPPER, which is Weka's JRip.
_target_: fslab.learners.RIPPER
random_state: ${seed}
