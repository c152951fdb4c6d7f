# Rules from partial C4.5 trees.
_target_: fslab.learners.PART
