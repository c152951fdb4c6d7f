# Pearson's chi-squared statistic.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: chi2
rank_order: false
