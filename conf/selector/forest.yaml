# Importance in a random forest.
defaults: [_ranked, _self_]
_target_: fslab.selection.ForestSelector
random_state: ${seed}
