# Rank by score; with a subset evaluator, by order of forward entry.
_target_: fslab.selection.Ranker
