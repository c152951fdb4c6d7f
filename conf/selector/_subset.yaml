# What every subset selector has.
_target_: fslab.selection.SubsetSelector
search: ${search}
start: null            # the subset to start from
keep: null             # columns that every subset has
feature_groups: null   # lists of columns that go together
min_features: null
max_features: null
k: null                # exactly this many
max_evaluations: null
max_seconds: null
random_state: ${seed}
space:
  max_features: {low: 1, high: 100, log: true}
