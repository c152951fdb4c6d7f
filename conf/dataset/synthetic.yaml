# A generated table whose relevant columns are known: madelon, parity, corral, linear or friedman.
_target_: fslab.data.synthetic.make_dataset
kind: madelon
task: ${task}
n_rows: 500
n_relevant: 4
n_redundant: 4
n_noise: 20
seed: 1
