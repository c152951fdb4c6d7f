"""Nearest neighbours on nominal and numeric columns."""
