# What a selector picks more often than decoys. Change it with selector@selector.selector=relieff.
defaults:
  - /selector@selector: anova
  - _self_
_target_: fslab.selection.StabilitySelector
fdr: 0.05     # the expected share of noise among the kept columns
n_rounds: 20  # sets of decoys
n_halves: 10  # half-samples for each set
keep: null    # columns to keep in any case
random_state: ${seed}
space:
  fdr: {low: 0.05, high: 0.5, log: true}
