# Symmetrical uncertainty.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: su
rank_order: false
