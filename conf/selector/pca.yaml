# Principal components of the standardised columns.
_target_: fslab.selection.PCA
variance: 0.95
