# Weight in an L1-penalised linear model.
defaults: [_ranked, _self_]
_target_: fslab.selection.LassoSelector
random_state: ${seed}
