# XGBoost with its own defaults; it needs the extra `boosters`.
_target_: xgboost.XGBClassifier
random_state: ${seed}
regression:
  _target_: xgboost.XGBRegressor
