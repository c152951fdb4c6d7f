"""Rebuilds the knowledge base that ships with fslab."""
