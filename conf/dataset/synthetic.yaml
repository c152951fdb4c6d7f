# A generated table whose relevant columns are known: madelon, parity, corral or linear.
_target_: fslab.data.synthetic.make_dataset
kind: madelon
n_rows: 500
n_relevant: 4
n_redundant: 4
n_noise: 20
seed: 1
