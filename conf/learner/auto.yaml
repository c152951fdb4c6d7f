# What selector=auto finds better in each fold: gbm, or a penalised linear model.
_target_: types.NoneType  # no learner is built in advance
