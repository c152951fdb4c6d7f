# A linear model: `logistic` for classes, and ridge regression for numbers.
defaults:
  - /learner@classification: logistic
  - _self_
regression:
  _target_: fslab.learners.Ridge
  alpha: auto  # or a number
  clip: auto
