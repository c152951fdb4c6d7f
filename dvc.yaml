# Every study is one stage, and fills the MLflow experiment of its name. Its CSV is ignored by git and
# not cached, so that it runs in a fresh clone. The MLflow store is no output: DVC would delete it.
stages:
  data:
    cmd: python -m src.stage datasets data/builtin
    deps: [src/fslab/data/builtin]
    # File by file, so that dvc.lock holds the hash that a run carries.
    outs: [
      data/builtin/abalone.arff.gz, data/builtin/adult.arff.gz, data/builtin/adult-sample.arff.gz,
      data/builtin/airfoil.arff.gz, data/builtin/anneal.arff.gz, data/builtin/audiology.arff.gz,
      data/builtin/auto-mpg.arff.gz, data/builtin/balance-scale.arff.gz, data/builtin/balloons-and.arff.gz,
      data/builtin/balloons-or.arff.gz, data/builtin/bike-sharing.arff.gz, data/builtin/breast-cancer.arff.gz,
      data/builtin/breast-w.arff.gz, data/builtin/car.arff.gz, data/builtin/cmc.arff.gz,
      data/builtin/communities-crime.arff.gz, data/builtin/contact-lenses.arff.gz,
      data/builtin/credit-a.arff.gz, data/builtin/credit-g.arff.gz, data/builtin/dermatology.arff.gz,
      data/builtin/diabetes.arff.gz, data/builtin/ecoli.arff.gz, data/builtin/flags.arff.gz,
      data/builtin/forest-fires.arff.gz, data/builtin/glass.arff.gz, data/builtin/haberman.arff.gz,
      data/builtin/hayes-roth.arff.gz, data/builtin/heart-c.arff.gz, data/builtin/hepatitis.arff.gz,
      data/builtin/horse-colic.arff.gz, data/builtin/hypothyroid.arff.gz, data/builtin/ionosphere.arff.gz,
      data/builtin/iris.arff.gz, data/builtin/kr-vs-kp.arff.gz, data/builtin/labor.arff.gz,
      data/builtin/lung-cancer.arff.gz, data/builtin/lymphography.arff.gz, data/builtin/monks-1.arff.gz,
      data/builtin/monks-2.arff.gz, data/builtin/monks-3.arff.gz, data/builtin/nursery.arff.gz,
      data/builtin/page-blocks.arff.gz, data/builtin/parity.arff.gz, data/builtin/post-operative.arff.gz,
      data/builtin/power-plant.arff.gz, data/builtin/primary-tumor.arff.gz, data/builtin/promoters.arff.gz,
      data/builtin/qsar-fish-toxicity.arff.gz, data/builtin/residential-building.arff.gz,
      data/builtin/segment.arff.gz, data/builtin/sonar.arff.gz, data/builtin/soybean.arff.gz,
      data/builtin/spect.arff.gz, data/builtin/splice.arff.gz, data/builtin/tic-tac-toe.arff.gz,
      data/builtin/vehicle.arff.gz, data/builtin/vote.arff.gz, data/builtin/wdbc.arff.gz,
      data/builtin/weather-nominal.arff.gz, data/builtin/weather-numeric.arff.gz, data/builtin/wine.arff.gz,
      data/builtin/wine-quality-red.arff.gz, data/builtin/wine-quality-white.arff.gz,
      data/builtin/yeast.arff.gz, data/builtin/zoo.arff.gz
    ]

  grid:
    cmd: python -m src.stage study grid --data data/builtin
    params: [seed, cv, grid]
    deps: [data/builtin, conf/study/grid.yaml, conf/config.yaml, conf/dataset, conf/selector, conf/search,
           conf/learner, conf/tuning, src/fslab]
    metrics:
      - reports/grid.json: {cache: false}
    outs:
      - reports/grid.csv: {cache: false}

  study:
    foreach: [khan, amarnath, shilbayeh, ozturk, tuning, regression, knowledge]
    do:
      cmd: python -m src.stage study ${item} --data data/builtin
      params: [seed, cv, profile]
      deps: [data/builtin, "conf/study/${item}.yaml", conf/config.yaml, conf/dataset, conf/selector, conf/search,
             conf/learner, conf/tuning, src/fslab]
      metrics:
        - reports/${item}.json: {cache: false}
      outs:
        - reports/${item}.csv: {cache: false}

  meta:
    cmd: python -m src.stage knowledge build --output reports/knowledge --data data/builtin
    deps: [reports/knowledge.csv, src/fslab]
    metrics:
      - reports/meta.json: {cache: false}

  recommender:
    cmd: python -m src.stage knowledge assess
    deps: [src/fslab]
    outs:
      - reports/regret.csv: {cache: false}
      - reports/promises.csv: {cache: false}

  report:
    cmd: python -m src.stage report grid khan amarnath shilbayeh ozturk tuning regression knowledge
    deps: [reports/grid.csv, reports/khan.csv, reports/amarnath.csv, reports/shilbayeh.csv, reports/ozturk.csv,
           reports/tuning.csv, reports/regression.csv, reports/knowledge.csv, src/fslab]
    outs:
      - reports/tables/answers.csv: {cache: false}

plots:
  - khan:
      template: scatter
      x: published
      y:
        reports/khan.csv: [reproduced, nested]
      y_label: accuracy
  - amarnath:
      template: scatter
      x: published
      y:
        reports/amarnath.csv: [reproduced, nested]
      y_label: accuracy
  - shilbayeh:
      template: scatter
      x: published
      y:
        reports/shilbayeh.csv: [reproduced, nested]
      y_label: accuracy
  - ozturk:
      template: scatter
      x: published
      y:
        reports/ozturk.csv: [reproduced, nested]
      y_label: accuracy
  - tuning:
      template: scatter
      x: n_selected_mean
      y:
        reports/tuning.csv: gain
