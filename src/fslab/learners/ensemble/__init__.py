"""Random forests and gradient boosting, on one histogram tree grower.

The stages are ``binning``, ``histogram``, ``splitting``, ``growing`` and ``predicting``.
"""
