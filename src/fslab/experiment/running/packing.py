"""From a run's result to its record."""

import json
from copy import copy
from dataclasses import replace

import numpy as np
from sklearn.pipeline import Pipeline

from fslab.data.dataset import Dataset
from fslab.data.estimator import TableEstimator
from fslab.data.io.writing import csv_text
from fslab.data.reading import Reading
from fslab.experiment.config.job import Job
from fslab.experiment.running.record import ANSWER, Lineage, PackedModel, Record
from fslab.experiment.running.run import Result
from fslab.experiment.running.wording import run_answer, run_description
from fslab.learners.readable import ReadableLearner
from fslab.selection import EncodedSelector
from fslab.tuning import TunedSelector


def pack(job: Job, dataset: Dataset, result: Result) -> Record:
    """Everything that the run's record holds, ready to be written."""
    selector, files = result.model[0], _files(job, dataset, result)
    best, trials = {}, []
    if isinstance(selector, TunedSelector):
        best, trials = selector.best_params_, selector.record_
        files["best_settings.json"] = json.dumps(best, indent=1) + "\n"
    if job.settings["log_pictures"]:
        files |= _pictures(dataset, result)
    optimistic = {"optimistic": "true"} if job.settings["protocol"] == "paper" else {}
    answer = run_answer(result.metrics, result.tags | optimistic)
    return Record(
        result.metrics,
        {f"best.{name.replace('__', '.')}": str(value) for name, value in best.items()},
        {
            **{f"fslab.{name}": text for name, text in result.tags.items()},
            "fslab.notes": " ".join(result.notes),
            "fslab.dataset_md5": dataset.md5,
            "mlflow.note.content": run_description(answer, result.selection["selected"]),
        },
        Lineage(dataset.source, dataset.md5, len(dataset.X), dataset.X.size),
        files,
        _packed(result.model, dataset.reading) if job.keeps_model else None,
        trials,
    )


def _files(job: Job, dataset: Dataset, result: Result) -> dict[str, str]:
    texts = {
        "selection.json": json.dumps(result.selection, indent=1, ensure_ascii=False),
        "config.yaml": job.to_yaml(),
        "data.txt": dataset.summary(),
    }
    tables, learner = dict(result.tables), result.model[-1]
    for readable in (learner, learner.model_):  # the second is for a cost-sensitive learner
        if isinstance(readable, ReadableLearner):
            texts["model.txt"], tables["rules"] = readable.to_text(), readable.rules_
    if answer := result.answer:
        texts[ANSWER] = answer.to_json()
        tables |= answer.tables()
    return {name: text + "\n" for name, text in texts.items()} | {
        f"{name}.csv": csv_text(table) for name, table in tables.items()
    }


def _pictures(dataset: Dataset, result: Result) -> dict[str, str]:
    from fslab.answer.page import curve_figure  # these import matplotlib
    from fslab.experiment.running.pictures import prediction_figure, selection_figures

    found, classes = result.tables["predictions"], dataset.table.target.classes
    actual, predicted = (
        (found[name] if classes is None else found[name].cat.codes).to_numpy()
        for name in ("actual", "predicted")
    )
    name = "predicted_against_actual" if classes is None else "confusion_matrix"
    figures = {name: prediction_figure(actual, predicted, classes)}
    figures.update(
        selection_figures(result.tables, result.selection["scores"], result.selection["selected"])
    )
    if result.answer:
        figures["score_against_size"] = curve_figure(result.answer)
    return {f"{name}.svg": figure.svg.decode() for name, figure in figures.items()}


def _packed(model: Pipeline, reading: Reading) -> PackedModel:
    from fslab.experiment.store.model_folder import model_files  # which imports MLflow

    (name, selector), learner = model.steps
    columns = selector.needed_columns()
    selector = _without_other_values(selector, set(columns))
    selector.reading_ = reading.select(columns)
    inputs = columns or selector.schema_.names[:1].tolist()  # MLflow insists on one
    return model_files(Pipeline([(name, selector), learner]), inputs)


def _without_other_values(selector: TableEstimator, columns: set[str]) -> TableEstimator:
    """A copy in which no part knows a value of any column but the given ones."""
    selector, schema, blank = copy(selector), selector.schema_, np.array([""], dtype=object)
    levels, ordinal = (
        {j: each if schema.names[j] in columns else blank for j, each in declared.items()}
        for declared in (schema.levels, schema.ordinal or {})
    )
    selector.schema_ = replace(schema, levels=levels, ordinal=ordinal or None)
    if isinstance(selector, EncodedSelector):
        del selector.estimator_  # it may hold whole rows, as a support vector machine does
    for name, part in vars(selector).items():
        if isinstance(part, TableEstimator) and hasattr(part, "schema_"):
            setattr(selector, name, _without_other_values(part, columns))
    return selector
