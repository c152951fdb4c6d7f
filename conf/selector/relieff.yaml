# Weka's ReliefF.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: relieff
rank_order: false
method_params:
  n_neighbors: 10
  sample_size: null  # reference rows; by default all, or 2,000 of a tall table
