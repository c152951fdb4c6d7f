# C4.5, which is Weka's J48.
_target_: fslab.learners.C45
