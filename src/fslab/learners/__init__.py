"""Classifiers that take nominal columns and missing values as they are."""

from fslab.learners.bftree.estimator import BFTree
from fslab.learners.encoded import Encoded
from fslab.learners.forest import RandomForest
from fslab.learners.knn import KNN
from fslab.learners.minimum_cost import MinimumCost
from fslab.learners.mlp.estimator import MLP
from fslab.learners.naive_bayes.estimator import NaiveBayes
from fslab.learners.oner import OneR
from fslab.learners.ripper.estimator import RIPPER
from fslab.learners.trees.c45 import C45
from fslab.learners.trees.id3 import ID3
from fslab.learners.trees.part import PART
from fslab.learners.zeror import ZeroR

__all__ = [
    "C45",
    "ID3",
    "KNN",
    "MLP",
    "PART",
    "RIPPER",
    "BFTree",
    "Encoded",
    "MinimumCost",
    "NaiveBayes",
    "OneR",
    "RandomForest",
    "ZeroR",
]
