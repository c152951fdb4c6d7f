# Remove the worst feature while that does no harm.
_target_: fslab.selection.Backward
