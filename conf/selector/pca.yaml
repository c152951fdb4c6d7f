# Principal components of the standardised columns.
_target_: fslab.selection.PCA
variance: 0.95
keep: null  # columns to pass on as they are
