# The majority class.
_target_: fslab.learners.ZeroR
