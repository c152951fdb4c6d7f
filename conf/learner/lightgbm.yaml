# LightGBM with its own defaults; it needs the extra `boosters`.
_target_: lightgbm.LGBMClassifier
random_state: ${seed}
regression:
  _target_: lightgbm.LGBMRegressor
