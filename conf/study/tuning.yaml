# Tuned margins and searches beside the papers' fixed ones, all nested.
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
