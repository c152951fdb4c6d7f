# An unpruned tree on discretised columns.
_target_: fslab.learners.ID3
unclassified: false
