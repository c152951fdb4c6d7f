# Shilbayeh and Vadera: a wrapper, gain ratio, CFS and fuzzy-rough selection.
about: >-
  Is one kind of selection best everywhere? A wrapper, gain ratio, CFS and fuzzy-rough selection are
  compared across tables and learners.
citation: >-
  Samar Shilbayeh and Sunil Vadera, "Feature Selection in Meta Learning Framework".
paper: shilbayeh
set: [log_model=false, metric=accuracy]
rules:
  - when: {selector: wrapper, learner: c45, dataset: weather-numeric}
    note: "The paper's .7 is a misprint for 71.4."
  - when: {selector: gr}
    set: [selector.margin=0, selector.rank_order=true]
    note: "The paper states no cut-off; every feature with a positive score is kept."
  - when: {selector: fuzzy_rough}
    note: "The paper states no swarm settings; these are Wang's dynamics, 20 particles, 50 generations."
  - when: {selector: wrapper, learner: mlp, dataset: [credit-g, soybean]}
    set:
      - selector.evaluator.max_repeats=1
      - selector.evaluator.racing=true
      - ++selector.evaluator.learner={_target_:fslab.learners.MLP,n_epochs:30}
    note: "Capped: the wrapper races one repeat of networks that train for 30 epochs."
  - when: {selector: wrapper, learner: mlp, dataset: [credit-g, diabetes, glass, ionosphere, soybean, vote, breast-cancer]}
    profile: full
  - when: {selector: [gr, cfs, fuzzy_rough], learner: mlp, dataset: soybean}
    profile: full
