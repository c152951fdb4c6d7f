"""What the fork server does once, so that no forked command has to."""

from importlib import import_module

from sklearn.pipeline import make_pipeline
from sqlalchemy.orm import configure_mappers

from fslab.experiment.store.model_folder import model_files
from fslab.learners import ZeroR
from fslab.selection import KeepAll
from tests import empty_store

for name in (
    *(f"fslab.cli.{each}" for each in ("run", "study", "summary")),
    "fslab.experiment.running.pictures",
    "fslab.experiment.running.runner",
    "fslab.experiment.store.models",
    "fslab.report.build",
    "mlflow.store.tracking.sqlalchemy_store",
    "mlflow.store.model_registry.sqlalchemy_store",
):
    import_module(name)
configure_mappers()
# The first kernel imports most of numba, and the first model makes MLflow list every package.
model_files(make_pipeline(KeepAll(), ZeroR()).fit([[0], [1]], [0, 1]), ["x0"])
ZeroR().fit([[0], [1]], [0, 1]).predict([[0]])
empty_store.reuse()
empty_store.content()
