"""How the models that earlier releases stored differ from today's.

=====================================  ========================================================
change                                 what it needs
=====================================  ========================================================
a file moves                           nothing
a class is renamed                     its old names in ``FORMER_NAMES``
a new constructor argument             nothing, if its default is what old models did
a record's new field                   nothing, if it is last and has such a default
any other change to an estimator       a function in ``MIGRATIONS``
any other change to a record           a record of a new name, and a function that converts
=====================================  ========================================================

The first such function after a release also raises ``FORMAT``, as does a new class or field.
"""

from collections.abc import Callable
from typing import Any

#: The format of the state that is stored today. fslab 0.1.0 stored format 1.
FORMAT = 3

State = dict[str, Any]


def _nothing_set_aside(state: State) -> None:
    if "schema_" in state:
        state["set_aside_"] = {}


def _no_p_values(state: State) -> None:
    if "scores_" in state:
        state["p_values_"] = state["scores_"] * float("nan")


def _forest_as_flat_trees(state: State) -> None:
    if forest := state.get("model_"):
        state["model_"] = forest.flattened(state["schema_"], len(state["declared_classes_"]))


#: The last format that needs it, the class or base class that it is for, and a function that
#: updates an estimator's attributes in place. They run in this order.
MIGRATIONS: list[tuple[int, str, Callable[[State], None]]] = [
    (1, "Reducer", _nothing_set_aside),
    (1, "ScoringSelector", _no_p_values),
    (1, "RandomForest", _forest_as_flat_trees),
]

#: Format 1 named a class by the file that defined it.
_FILES_OF_FORMAT_1 = {
    "data.dense": "DenseEncoding",
    "data.discretize": "Cuts",
    "data.folds": "Fold WekaKFold",
    "data.schema": "Schema",
    "learners.bftree.estimator": "BFTree",
    "learners.encoded": "Encoded EncodedModel",
    "learners.forest": "Forest RandomForest",
    "learners.knn": "KNN Memory Neighbourhood",
    "learners.minimum_cost": "MinimumCost",
    "learners.mlp.backpropagation": "Network",
    "learners.mlp.estimator": "MLP Perceptron",
    "learners.naive_bayes.estimator": "NaiveBayes",
    "learners.naive_bayes.fitting": "Likelihoods",
    "learners.oner": "OneR OneRule",
    "learners.ripper.estimator": "RIPPER",
    "learners.ripper.rule_list": "RuleList",
    "learners.trees.c45": "C45",
    "learners.trees.id3": "BinnedTree ID3",
    "learners.trees.part": "DecisionList PART",
    "learners.trees.tree": "Tree",
    "learners.zeror": "ZeroR",
    "selection.base": "KeepAll",
    "selection.embedded": "ForestSelector LassoSelector SVMRFE TreeSelector",
    "selection.evaluators.cfs": "CFS",
    "selection.evaluators.consistency": "Consistency",
    "selection.evaluators.fuzzy_rough": "FuzzyRough",
    "selection.evaluators.wrapper": "Wrapper",
    "selection.fcbf": "FCBF",
    "selection.history": "History",
    "selection.hybrid": "Hybrid",
    "selection.markov_blanket": "MarkovBlanket",
    "selection.mutual_information": "CMIM JMI MRMR",
    "selection.pca": "PCA",
    "selection.ranking": "RankSelector",
    "selection.searches.annealing": "Annealing",
    "selection.searches.beam": "Beam",
    "selection.searches.best_first": "BestFirst",
    "selection.searches.exhaustive": "Exhaustive",
    "selection.searches.floating": "Floating",
    "selection.searches.genetic": "Genetic",
    "selection.searches.greedy": "Backward Forward Ranker",
    "selection.searches.particle_swarm": "ParticleSwarm",
    "selection.searches.random_search": "RandomSearch",
    "selection.subset": "SubsetSelector",
    "tuning.selector": "TunedSelector",
}

#: Each name that a stored model may use, and the class's public name today.
FORMER_NAMES = {
    f"fslab.{module}.{name}": f"fslab.{module.partition('.')[0]}.{name}"
    for module, names in _FILES_OF_FORMAT_1.items()
    for name in names.split()
}
