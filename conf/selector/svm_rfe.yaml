# Recursive elimination by a linear SVM's weights.
defaults: [_ranked, _self_]
_target_: fslab.selection.SVMRFE
random_state: ${seed}
