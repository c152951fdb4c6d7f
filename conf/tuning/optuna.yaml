# Tune the `space` of the selector's and the search's files, inside each outer fold.
_target_: fslab.tuning.TunedSelector
selector: ${selector}
learner: ${learner}
n_trials: 25
timeout: null  # seconds for each fold
cv: 5
scoring: ${metric}
positive: ${positive}
cost: ${cost}
random_state: ${seed}
