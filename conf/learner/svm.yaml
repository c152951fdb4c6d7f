# scikit-learn's support vector machine, on standardised columns.
_target_: fslab.learners.Encoded
max_rows: 10000  # its work is quadratic in rows, so it samples a larger table
estimator:
  _target_: sklearn.svm.SVC
  C: 1.0
  kernel: rbf
regression:
  _target_: fslab.learners.EncodedRegressor  # standardises the target too
  estimator:
    _target_: sklearn.svm.SVR
    epsilon: 0.1
