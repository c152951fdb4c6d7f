# Bi-normal separation.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: bns
rank_order: false
