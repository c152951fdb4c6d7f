"""Naive Bayes on nominal and numeric columns."""
