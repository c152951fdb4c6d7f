# The Markov blanket of the class.
_target_: fslab.selection.MarkovBlanket
