# Random subsets.
_target_: fslab.selection.RandomSearch
draws: 1000
space:
  draws: {low: 100, high: 2000, log: true}
