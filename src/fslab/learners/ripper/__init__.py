"""RIPPER (Cohen, 1995), by stage: conditions, rules, description length, covering, predicting."""
