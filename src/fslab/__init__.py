"""Feature-selection experiments: which features, chosen how, for which learner?"""

__version__ = "0.1.0"
