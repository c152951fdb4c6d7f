# The F statistic; a t-test for two classes.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: anova
rank_order: false
