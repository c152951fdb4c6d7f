# Rules from partial C4.5 trees.
_target_: fslab.learners.PART
confidence: 0.25
min_leaf: 2
max_rows: 200000  # it samples a taller table
