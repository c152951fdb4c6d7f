# Amarnath and Balamurugan: CFS and five rankers on nominal tables.
about: >-
  Which filter is best on nominal tables? CFS and five rankers are compared, for naive Bayes, ID3
  and C4.5.
citation: >-
  Amarnath B. and S. Appavu alias Balamurugan, "Review on Feature Selection Techniques and Its
  Impact for Effective Data Classification Using UCI Machine Learning Repository Dataset".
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
