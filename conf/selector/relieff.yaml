# Weka's ReliefF.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: relieff
rank_order: false
