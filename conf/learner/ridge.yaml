# Ridge regression, for classes too: the penalised linear model that `auto` tries.
_target_: fslab.learners.RidgeClassifier
regression:
  _target_: fslab.learners.Ridge
