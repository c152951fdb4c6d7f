# Tuned margins and searches beside the papers' fixed ones, all nested.
about: >-
  Does tuning beat fixed settings? Optuna tunes the margin of Relief, and the searches of CFS and a
  wrapper, inside each fold.
citation: >-
  The fixed margins are those of Mehnaz Khan and S. M. K. Quadri, 2013.
set: [log_model=false, metric=accuracy]
grids:
  - dataset: [adult-sample, credit-a, vote, anneal, audiology, breast-cancer, breast-w, cmc, credit-g, dermatology,
              diabetes, ecoli, flags, glass, heart-c, hepatitis, horse-colic, ionosphere, lymphography, promoters,
              sonar, soybean, vehicle, wine]
    selector:
      - relief selector.margin=0.01
      - relief selector.margin=0.02
      - relief selector.margin=0.03
      - relief selector.margin=0.04
      - relief tuning=optuna
    learner: [nb, knn learner.n_neighbors=sqrt]
  - dataset: [vote, credit-a, breast-cancer, diabetes, glass, heart-c, hepatitis, ionosphere]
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
