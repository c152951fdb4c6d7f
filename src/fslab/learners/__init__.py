"""Classifiers and regressors that take nominal columns and missing values as they are."""

from fslab.data.stored import publish
from fslab.learners.bftree.estimator import BFTree
from fslab.learners.boosters import Categories
from fslab.learners.encoded import Encoded, EncodedRegressor
from fslab.learners.ensemble.forest import RandomForest, RandomForestRegressor
from fslab.learners.ensemble.gradient_boosting import GradientBoosting, GradientBoostingRegressor
from fslab.learners.ensemble.predicting import FlatTrees
from fslab.learners.ensemble.released import Forest
from fslab.learners.knn.distances import Neighbourhood
from fslab.learners.knn.estimator import KNN, KNNRegressor, Memory
from fslab.learners.logistic import logistic_regression
from fslab.learners.minimum_cost import MinimumCost
from fslab.learners.mlp.backpropagation import Network
from fslab.learners.mlp.estimator import MLP, Perceptron
from fslab.learners.naive_bayes.estimator import NaiveBayes
from fslab.learners.naive_bayes.fitting import Likelihoods
from fslab.learners.oner import OneR, OneRule
from fslab.learners.outside import EncodedModel
from fslab.learners.ridge.classifier import LogOdds, RidgeClassifier
from fslab.learners.ridge.estimator import LinearModel, Ridge
from fslab.learners.ripper.estimator import RIPPER
from fslab.learners.ripper.rule_list import RuleList
from fslab.learners.trees.c45 import C45
from fslab.learners.trees.id3 import ID3, BinnedTree
from fslab.learners.trees.part import PART, DecisionList
from fslab.learners.trees.tree import Tree
from fslab.learners.zeror import ZeroR, ZeroRRegressor

__all__ = [
    "C45",
    "ID3",
    "KNN",
    "MLP",
    "PART",
    "RIPPER",
    "BFTree",
    "Encoded",
    "EncodedRegressor",
    "GradientBoosting",
    "GradientBoostingRegressor",
    "KNNRegressor",
    "MinimumCost",
    "NaiveBayes",
    "OneR",
    "RandomForest",
    "RandomForestRegressor",
    "Ridge",
    "RidgeClassifier",
    "ZeroR",
    "ZeroRRegressor",
    "logistic_regression",
]

# The records of fitted state, which a stored model names as it does the estimators.
publish(
    __name__,
    BinnedTree,
    Categories,
    DecisionList,
    EncodedModel,
    FlatTrees,
    Forest,
    Likelihoods,
    LinearModel,
    LogOdds,
    Memory,
    Neighbourhood,
    Network,
    OneRule,
    Perceptron,
    RuleList,
    Tree,
)
