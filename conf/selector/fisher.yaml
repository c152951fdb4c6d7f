# Fisher's score.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: fisher
rank_order: false
