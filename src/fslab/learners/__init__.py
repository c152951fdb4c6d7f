"""Classifiers that take nominal columns and missing values as they are."""

from fslab.learners.bftree.estimator import BFTree
from fslab.learners.encoded import Encoded
from fslab.learners.minimum_cost import MinimumCost
from fslab.learners.ripper.estimator import RIPPER
from fslab.learners.trees.c45 import C45
from fslab.learners.trees.id3 import ID3
from fslab.learners.trees.part import PART
from fslab.learners.zeror import ZeroR

__all__ = ["C45", "ID3", "PART", "RIPPER", "BFTree", "Encoded", "MinimumCost", "ZeroR"]
