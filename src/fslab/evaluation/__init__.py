"""Protocols, stability and significance: is the gain real?"""
