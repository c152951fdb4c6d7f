# Every subset, smallest first.
_target_: fslab.selection.Exhaustive
