# Ozturk: wrappers and principal components for rule and tree learners.
paper: ozturk
set: [log_model=false, metric=accuracy]
rules:
  - when: {learner: rf}
    note: "Substitute learner: fslab's forest, not Weka's."
  - when: {selector: wrapper, learner: [ripper, bftree], dataset: [ionosphere, sonar]}
    profile: full
