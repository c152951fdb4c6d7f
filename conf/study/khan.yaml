# Khan and Quadri: Relief with a margin, for three learners.
about: >-
  Does a Relief filter help? Four margins are tried on three tables, for naive Bayes, kNN and a
  random forest.
citation: >-
  Mehnaz Khan and S. M. K. Quadri, "Effects of Using Filter Based Feature Selection on the
  Performance of Machine Learners Using Different Datasets", 2013.
paper: khan
set: [log_model=false, metric=accuracy]
rules:
  - when: {selector: relief}
    set: [selector.rank_order=true]
  - when: {learner: knn}
    set: [learner.n_neighbors=sqrt]
    note: "Substitute learner: √n neighbours as in Orange, but unweighted."
  - when: {learner: nb}
    note: "Substitute learner: Weka's naive Bayes, not Orange's."
  - when: {learner: rf}
    note: "Substitute learner: fslab's forest, not Orange's."
  - when: {dataset: [adult-sample, credit-a]}
    note: "Substitute data: the paper's file is unidentified."
