# Naive Bayes.
_target_: fslab.learners.NaiveBayes
feature_weights: null  # or a score: +selector@learner.feature_weights=gr
