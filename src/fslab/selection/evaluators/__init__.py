"""Subset evaluators: what a search tries to maximise."""
