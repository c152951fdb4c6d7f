"""Feature selectors, subset evaluators and searches."""

from fslab.selection.base import KeepAll
from fslab.selection.evaluators.cfs import CFS
from fslab.selection.evaluators.consistency import Consistency
from fslab.selection.evaluators.fuzzy_rough import FuzzyRough
from fslab.selection.evaluators.wrapper import Wrapper
from fslab.selection.hybrid import Hybrid
from fslab.selection.ranking import RankSelector
from fslab.selection.searches.annealing import Annealing
from fslab.selection.searches.beam import Beam
from fslab.selection.searches.best_first import BestFirst
from fslab.selection.searches.exhaustive import Exhaustive
from fslab.selection.searches.floating import Floating
from fslab.selection.searches.genetic import Genetic
from fslab.selection.searches.greedy import Backward, Forward, Ranker
from fslab.selection.searches.particle_swarm import ParticleSwarm
from fslab.selection.searches.random_search import RandomSearch
from fslab.selection.subset import SubsetSelector

__all__ = [
    "CFS",
    "Annealing",
    "Backward",
    "Beam",
    "BestFirst",
    "Consistency",
    "Exhaustive",
    "Floating",
    "Forward",
    "FuzzyRough",
    "Genetic",
    "Hybrid",
    "KeepAll",
    "ParticleSwarm",
    "RandomSearch",
    "RankSelector",
    "Ranker",
    "SubsetSelector",
    "Wrapper",
]
