# CatBoost with its own defaults; it needs the extra `boosters`.
_target_: catboost.CatBoostClassifier
random_seed: ${seed}
regression:
  _target_: catboost.CatBoostRegressor
