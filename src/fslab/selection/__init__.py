"""Feature selectors, subset evaluators and searches."""

from fslab.data.stored import publish
from fslab.selection.adapter import EncodedSelector, as_selector
from fslab.selection.auto.selector import AutoSelector
from fslab.selection.base import KeepAll
from fslab.selection.boruta import Boruta
from fslab.selection.elimination import RecursiveElimination
from fslab.selection.embedded import LassoSelector
from fslab.selection.engine.history import History
from fslab.selection.evaluators.cfs import CFS
from fslab.selection.evaluators.consistency import Consistency
from fslab.selection.evaluators.fuzzy_rough import FuzzyRough
from fslab.selection.evaluators.wrapper import Wrapper
from fslab.selection.fcbf import FCBF
from fslab.selection.hybrid import Hybrid
from fslab.selection.markov_blanket import MarkovBlanket
from fslab.selection.mutual_information import CMIM, JMI, MRMR
from fslab.selection.pca import PCA
from fslab.selection.permutation import PermutationSelector
from fslab.selection.ranking import RankSelector
from fslab.selection.searches.annealing import Annealing
from fslab.selection.searches.ant_colony import AntColony
from fslab.selection.searches.beam import Beam
from fslab.selection.searches.best_first import BestFirst
from fslab.selection.searches.exhaustive import Exhaustive
from fslab.selection.searches.floating import Floating
from fslab.selection.searches.genetic import Genetic
from fslab.selection.searches.greedy import Backward, Forward, Ranker
from fslab.selection.searches.particle_swarm import ParticleSwarm
from fslab.selection.searches.random_search import RandomSearch
from fslab.selection.searches.tabu import Tabu
from fslab.selection.stability import StabilitySelector
from fslab.selection.subset import SubsetSelector
from fslab.selection.svm_rfe import SVMRFE
from fslab.selection.tree_importance import ForestSelector, TreeSelector

__all__ = [
    "CFS",
    "CMIM",
    "FCBF",
    "JMI",
    "MRMR",
    "PCA",
    "SVMRFE",
    "Annealing",
    "AntColony",
    "AutoSelector",
    "Backward",
    "Beam",
    "BestFirst",
    "Boruta",
    "Consistency",
    "EncodedSelector",
    "Exhaustive",
    "Floating",
    "ForestSelector",
    "Forward",
    "FuzzyRough",
    "Genetic",
    "Hybrid",
    "KeepAll",
    "LassoSelector",
    "MarkovBlanket",
    "ParticleSwarm",
    "PermutationSelector",
    "RandomSearch",
    "RankSelector",
    "Ranker",
    "RecursiveElimination",
    "StabilitySelector",
    "SubsetSelector",
    "Tabu",
    "TreeSelector",
    "Wrapper",
    "as_selector",
]

# The records of fitted state, which a stored model names as it does the estimators.
publish(__name__, History)
