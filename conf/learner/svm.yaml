# scikit-learn's support vector machine, on standardised columns.
_target_: fslab.learners.Encoded
estimator:
  _target_: sklearn.svm.SVC
  C: 1.0
  kernel: rbf
