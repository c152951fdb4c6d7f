# The cross-validated accuracy of a one-feature rule.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: oner
rank_order: false
