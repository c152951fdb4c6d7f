# Gain ratio.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: gr
rank_order: false
