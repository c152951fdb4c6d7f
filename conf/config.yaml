defaults:
  - ../params@_global_
  - dataset: ionosphere
  - search: ranker  # a selector's file names its usual search instead
  - learner: _default  # nb, or linear for a numeric target
  - selector: cfs
  - tuning: none
  - _self_
  - optional project: _params  # ./params.yaml, which fslab hands to Hydra
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

protocol: nested     # or `paper`: select on all rows, which is optimistic
task: auto           # or `classification` or `regression`
metric: auto         # of the gain, wrappers and tuning: accuracy, AUC if imbalanced, R² for numbers
positive: null       # the class that is scored: 1 or True, or else the rarer of two
tolerance: 0.01      # the loss that still counts as "as good"; of an error, that share of it
cost: null           # {actual: {predicted: cost}} by class name, or `inverse_frequency`
least_cost: false    # predict the class of least expected cost
explain: false       # with selector=auto, log the whole answer of `fslab select`
n_jobs: -1
experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,Default}
log_model: true
log_pictures: true   # a study logs none
register: null       # a name for the model in MLflow's registry

hydra:
  output_subdir: null  # MLflow keeps the record
  run:
    dir: .
  sweep:
    dir: ${oc.env:FSLAB_SWEEP_DIR,multirun}  # fslab removes it, unless jobs leave files there
  job:
    chdir: false
  callbacks:
    workers:
      _target_: fslab.experiment.running.processes.TiedWorkers
