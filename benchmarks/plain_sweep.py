"""What a careful user would write without fslab: nested, parallel, tracked, baselines shared.

Arguments: a folder of CSV files, and the selectors and the learners, each joined by commas.
"""

import os
import sys
from pathlib import Path

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

import mlflow
import pandas as pd
from joblib import Parallel, delayed
from mlflow.models import infer_signature
from sklearn.base import clone
from sklearn.feature_selection import (
    SelectKBest,
    SequentialFeatureSelector,
    f_classif,
    mutual_info_classif,
)
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier

SELECTORS = {
    "ig": lambda learner: SelectKBest(mutual_info_classif, k=5),
    "anova": lambda learner: SelectKBest(f_classif, k=5),
    "wrapper": lambda learner: SequentialFeatureSelector(learner, n_features_to_select=5),
}
LEARNERS = {
    "nb": [GaussianNB()],
    "knn": [MinMaxScaler(), KNeighborsClassifier(1)],
    "c45": [DecisionTreeClassifier(criterion="entropy", random_state=1)],
}
FOLDS = StratifiedKFold(10, shuffle=True, random_state=1)
TRUSTED = [
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
]


def evaluate(file, selectors, learner):
    """The baseline, and each selector's cell, for one table and learner."""
    X = pd.read_csv(file)
    y = X.pop(X.columns[-1])
    baseline = accuracy_score(
        y, cross_val_predict(make_pipeline(*LEARNERS[learner]), X, y, cv=FOLDS)
    )
    cells = []
    for selector in selectors:
        model = make_pipeline(
            SELECTORS[selector](make_pipeline(*LEARNERS[learner])), *LEARNERS[learner]
        )
        predicted = cross_val_predict(model, X, y, cv=FOLDS)
        metrics = {
            "accuracy": accuracy_score(y, predicted),
            "balanced_accuracy": balanced_accuracy_score(y, predicted),
            "f1_macro": f1_score(y, predicted, average="macro"),
            "baseline_accuracy": baseline,
        }
        params = {"dataset": file.stem, "selector": selector, "learner": learner}
        cells.append((params, metrics, clone(model).fit(X, y), infer_signature(X, y), predicted))
    return cells


def main(folder, selectors, learners):
    work = [
        delayed(evaluate)(file, selectors.split(","), each)
        for file in Path(folder).glob("*.csv")
        for each in learners.split(",")
    ]
    for cells in Parallel(-1, return_as="generator_unordered")(work):
        for params, metrics, model, signature, predicted in cells:
            with mlflow.start_run():
                mlflow.log_params(params)
                mlflow.log_metrics(metrics)
                mlflow.log_dict(
                    {"selected": list(model[0].get_feature_names_out())}, "selection.json"
                )
                mlflow.log_text(pd.Series(predicted).to_csv(), "predictions.csv")
                mlflow.sklearn.log_model(
                    model,
                    name="model",
                    signature=signature,
                    pip_requirements=["scikit-learn"],
                    skops_trusted_types=TRUSTED,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
