# Orange's Relief, dropping the worst feature until all clear the margin.
defaults: [_ranked, _self_]
_target_: fslab.selection.RankSelector
method: relief
rank_order: false
method_params:
  n_neighbors: 20
  sample_size: 50  # reference rows
