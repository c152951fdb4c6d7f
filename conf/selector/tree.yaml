# Importance in a decision tree.
defaults: [_ranked, _self_]
_target_: fslab.selection.TreeSelector
random_state: ${seed}
