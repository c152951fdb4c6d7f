# A multilayer perceptron with Weka's defaults.
_target_: fslab.learners.MLP
n_hidden: null  # half the inputs and classes, at most 100
n_epochs: 500
learning_rate: 0.3
momentum: 0.2
random_state: 0
