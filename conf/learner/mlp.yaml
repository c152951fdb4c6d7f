# A multilayer perceptron with Weka's defaults.
_target_: fslab.learners.MLP
