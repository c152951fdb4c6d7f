# Shilbayeh and Vadera: a wrapper, gain ratio, CFS and fuzzy-rough selection.
paper: shilbayeh
set: [log_model=false]
rules:
  - when: {selector: wrapper, learner: c45, dataset: weather-numeric}
    note: "The paper's .7 is a misprint for 71.4."
  - when: {selector: gr}
    set: [selector.margin=0, selector.rank_order=true]
    note: "The paper states no cut-off; every feature with a positive score is kept."
  - when: {selector: fuzzy_rough}
    note: "The paper states no swarm settings; these are Wang's dynamics, 20 particles, 50 generations."
  - when: {selector: wrapper, learner: mlp}
    set: [selector.evaluator.max_repeats=1, selector.evaluator.racing=true]
    note: "Capped: one inner repeat, with racing."
  - when: {selector: wrapper, learner: mlp, dataset: soybean}
    set: [selector.max_evaluations=100]
    note: "Capped: 100 subsets."
  - when: {selector: wrapper, learner: mlp, dataset: [credit-g, diabetes, glass, ionosphere, soybean, vote, breast-cancer]}
    profile: full
  - when: {selector: [gr, cfs, fuzzy_rough], learner: mlp, dataset: soybean}
    profile: full
