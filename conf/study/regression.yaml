# Filters, embedded methods and a wrapper on the built-in tables with a numeric target.
about: >-
  What does selection gain with a numeric target? Four filters, the lasso and a wrapper are
  compared, for ridge regression and kNN.
citation: >-
  The tables are from the UCI Machine Learning Repository.
set: [log_model=false, task=regression, metric=r2]
grids:
  - dataset:
      [abalone, airfoil, auto-mpg, bike-sharing, communities-crime, forest-fires, power-plant,
       qsar-fish-toxicity, residential-building, wine-quality-red, wine-quality-white]
    selector: [anova, mrmr, cfs, relieff, lasso, wrapper]
    learner: [linear, knn]
rules:
  - when: {dataset: [abalone, bike-sharing, power-plant, wine-quality-white]}
    set: [dataset.max_rows=2000]
  - when: {selector: wrapper, learner: knn}
    profile: full
