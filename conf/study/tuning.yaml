# Tuned margins and searches beside the papers' fixed ones, all nested.
about: >-
  Does tuning beat fixed settings? Optuna tunes the margin of Relief, and the searches of CFS and a
  wrapper, inside each fold.
citation: >-
  The fixed margins are those of Mehnaz Khan and S. M. K. Quadri, 2013.
set: [log_model=false, metric=accuracy]
grids:
  - dataset: &tables
      [adult-sample, anneal, audiology, balance-scale, breast-cancer, breast-w, car, cmc, credit-a, credit-g,
       dermatology, diabetes, ecoli, flags, glass, haberman, heart-c, hepatitis, horse-colic, hypothyroid,
       ionosphere, iris, kr-vs-kp, lymphography, monks-2, nursery, page-blocks, primary-tumor, promoters,
       segment, sonar, soybean, spect, splice, tic-tac-toe, vehicle, vote, wdbc, wine, yeast]
    selector:
      - relief selector.margin=0.01
      - relief selector.margin=0.02
      - relief selector.margin=0.03
      - relief selector.margin=0.04
      - relief tuning=optuna
    learner: [nb, knn learner.n_neighbors=sqrt]
  - dataset: *tables
    selector:
      - cfs search=best_first
      - cfs search=best_first tuning=optuna
      - wrapper search=best_first
      - wrapper search=best_first tuning=optuna
    learner: [nb]
rules:
  - when: {learner: knn}
    profile: full
  - when: {selector: wrapper, dataset: [credit-a, heart-c, hepatitis, ionosphere]}
    profile: full
  - when:
      dataset:
        [balance-scale, car, haberman, hypothyroid, iris, kr-vs-kp, monks-2, nursery, page-blocks,
         primary-tumor, segment, spect, splice, tic-tac-toe, wdbc, yeast]
    profile: full
  - when:
      selector: [cfs, wrapper]
      dataset:
        [adult-sample, anneal, audiology, breast-w, cmc, credit-g, dermatology, ecoli, flags, horse-colic,
         lymphography, promoters, sonar, soybean, vehicle, wine]
    profile: full
  - when: {dataset: [car, hypothyroid, kr-vs-kp, nursery, page-blocks, segment, splice]}
    set: [dataset.max_rows=1500]
