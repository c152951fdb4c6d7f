# scikit-learn's logistic regression, on standardised columns.
_target_: fslab.learners.Encoded
estimator:
  _target_: fslab.learners.logistic_regression
  C: 1.0
  max_iter: 1000
