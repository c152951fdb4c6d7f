# Amarnath and Balamurugan: CFS and five rankers on nominal tables.
paper: amarnath
set: [log_model=false, metric=accuracy]
rules:
  - when: {search: ranker}
    set: [selector.rank_order=true]
  - when: {learner: id3}
    set: [learner.unclassified=true]
  - when: {dataset: splice}
    note: "The paper's copy has another row order."
  - when: {dataset: parity}
    note: "Substitute data: a fresh sample of the rule."
  - when: {dataset: monks-1}
    note: "The paper's row repeats its Splice row."
