# The runs behind Shilbayeh and Vadera's meta-learner, which `fslab knowledge build` then learns.
about: >-
  Can the shape of a table tell how well a plan will do on it? The paper's plans are run on each table,
  and a decision tree learns from the results.
citation: >-
  The design follows Samar Shilbayeh and Sunil Vadera, "Feature Selection in Meta Learning
  Framework".
set: [log_model=false, metric=accuracy, cost=inverse_frequency, cv.folds=5]
grids:
  # Shilbayeh and Vadera's six set-ups and six learners. Cheap cells come first.
  - selector: [none, ig search=ranker, gr search=ranker, cfs search=ranker]
    dataset: &tables
      [adult, adult-sample, anneal, audiology, balance-scale, balloons-and, balloons-or, breast-cancer,
       breast-w, car, cmc, contact-lenses, credit-a, credit-g, dermatology, diabetes, ecoli, flags, glass,
       haberman, hayes-roth, heart-c, hepatitis, horse-colic, hypothyroid, ionosphere, iris, kr-vs-kp,
       labor, lung-cancer, lymphography, monks-1, monks-2, monks-3, nursery, page-blocks, parity,
       post-operative, primary-tumor, promoters, segment, sonar, soybean, spect, splice, tic-tac-toe,
       vehicle, vote, wdbc, weather-nominal, weather-numeric, wine, yeast, zoo,
       synthetic dataset.kind=linear dataset.n_rows=100 dataset.n_relevant=10 dataset.n_noise=986,
       synthetic dataset.kind=linear dataset.n_rows=300 dataset.n_relevant=8 dataset.n_noise=188 +dataset.n_classes=3,
       synthetic dataset.kind=madelon dataset.n_rows=200 dataset.n_relevant=3 dataset.n_noise=293,
       synthetic dataset.kind=madelon dataset.n_rows=500 dataset.n_relevant=5 dataset.n_noise=91,
       synthetic dataset.kind=corral dataset.n_rows=200 dataset.n_relevant=4 dataset.n_noise=492,
       synthetic dataset.kind=corral dataset.n_rows=400 dataset.n_relevant=6 dataset.n_noise=110 +dataset.label_noise=0.2]
    learner: &learners [c45, nb, oner, part, zeror, mlp]
  # The paper's two wrappers, which score a subset on the training rows.
  - selector:
      - wrapper search=forward selector.evaluator.cv=train
      - wrapper search=best_first selector.evaluator.cv=train
    dataset: *tables
    learner: *learners
rules:
  - when: {dataset: [adult, car, cmc, hypothyroid, kr-vs-kp, nursery, page-blocks, segment, splice, yeast]}
    set: [dataset.max_rows=1000]
  - when: {learner: mlp}
    set: [learner.n_epochs=50, learner.n_hidden=8]
  - when: {selector: wrapper, learner: [c45, nb, oner, part, zeror]}
    set: [selector.max_evaluations=2000]
  - when: {selector: wrapper, learner: mlp}
    set: [selector.max_evaluations=100]
  # The default profile has glass, hepatitis and monks-1.
  - when:
      dataset:
        [adult, adult-sample, anneal, audiology, balance-scale, balloons-and, balloons-or, breast-cancer,
         breast-w, car, cmc, contact-lenses, credit-a, credit-g, dermatology, diabetes, ecoli, flags,
         haberman, hayes-roth, heart-c, horse-colic, hypothyroid, ionosphere, iris, kr-vs-kp, labor,
         lung-cancer, lymphography, monks-2, monks-3, nursery, page-blocks, parity, post-operative,
         primary-tumor, promoters, segment, sonar, soybean, spect, splice, tic-tac-toe, vehicle, vote, wdbc,
         weather-nominal, weather-numeric, wine, yeast, zoo, synthetic]
    profile: full
