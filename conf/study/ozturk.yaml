# Ozturk: wrappers and principal components for rule and tree learners.
about: >-
  Do wrappers or principal components help learners of rules and trees? C4.5, RIPPER, PART and
  BFTree are compared with a random forest and an MLP.
citation: >-
  Ali Ozturk, "Performance Evaluation of Feature Subset Selection Approaches on Rule-Based Learning
  Algorithms", 2018.
paper: ozturk
set: [log_model=false, metric=accuracy]
rules:
  - when: {learner: rf}
    note: "Substitute learner: fslab's forest, not Weka's."
  - when: {selector: wrapper, learner: [ripper, bftree], dataset: [ionosphere, sonar]}
    profile: full
