# C4.5, which is Weka's J48.
_target_: fslab.learners.C45
confidence: 0.25
min_leaf: 2
pruned: true
