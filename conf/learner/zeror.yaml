# The majority class, or the mean.
_target_: fslab.learners.ZeroR
regression:
  _target_: fslab.learners.ZeroRRegressor
