# When no learner is named: naive Bayes, or for a numeric target what stands under `numeric`.
defaults:
  - nb
  - /learner@numeric: linear
