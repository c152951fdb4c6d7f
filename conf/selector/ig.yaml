# Information gain.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: ig
rank_order: false
