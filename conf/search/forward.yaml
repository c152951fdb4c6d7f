# Add the best feature while that helps.
_target_: fslab.selection.Forward
