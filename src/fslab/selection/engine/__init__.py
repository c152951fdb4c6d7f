"""What stands between a search and an evaluator: the space, budget, memo and history."""
