# The learner's loss of score on held-out rows when a column is shuffled.
defaults: [_ranked, _self_]
_target_: fslab.selection.PermutationSelector
learner: ${learner}
scoring: ${metric}
positive: ${positive}
cost: ${cost}
cv: 5
n_repeats: 5
random_state: ${seed}
