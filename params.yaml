# Values that both Hydra and DVC read. After a change, `dvc repro` reruns what depends on it.
seed: 1
cv:
  folds: 10
  repeats: 1

# `full` adds the slowest wrapper cells, and all tables of the studies `tuning` and `knowledge`.
profile: default

# The study `grid`: every combination is one MLflow run.
grid:
  dataset: [ionosphere, labor, vote]
  selector: [cfs, ig]
  learner: [nb, c45]
