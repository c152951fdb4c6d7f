"""A packed model as the folder of MLflow's scikit-learn flavor, which loads anywhere.

``mlflow.sklearn.save_model`` needs the live model and so all of scikit-learn. It also loads what
it has saved and checks the environment, each time. A test holds this folder to the one it writes.
"""

import io
import platform
import zipfile
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from mlflow.models import Model, ModelSignature
from mlflow.types import ColSpec, Schema
from mlflow.types.schema import AnyType

from fslab.experiment.running.record import PackedModel
from fslab.paths import PACKAGE

#: What a model needs besides the code that is stored with it. fslab is on no package index.
_REQUIREMENTS = (
    *("mlflow", "joblib", "numba", "numpy", "pandas"),
    *("scikit-learn", "scipy", "skops", "threadpoolctl", "tqdm"),
)
#: What prediction does not need.
_NOT_BUNDLED = ("cli", "report", "meta", "experiment")
_MODEL, _CODE = "model.skops", "code.zip"
_ENVIRONMENTS = {"conda": "conda.yaml", "virtualenv": "python_env.yaml"}

_version = cache(version)


def write_model(folder: Path, model: PackedModel, **identity: Any) -> None:
    """Fill an empty folder. ``identity`` goes to MLflow's ``Model``."""
    # MLflow refuses whole numbers, or a column of blanks, where it expects doubles or strings.
    # The model takes them and checks the values itself, so the signature fixes only the names.
    columns = Schema([ColSpec(AnyType(), name) for name in model.columns])
    about = Model(
        signature=ModelSignature(columns, Schema([ColSpec(model.label_type)])),
        metadata=model.reading,
        model_size_bytes=len(model.content) + len(_code()),
        **identity,
    )
    about.add_flavor(
        "python_function",
        loader_module="mlflow.sklearn",
        model_path=_MODEL,
        predict_fn="predict",
        code=_CODE,
        env=_ENVIRONMENTS,
        python_version=platform.python_version(),
    )
    about.add_flavor(
        "sklearn",
        pickled_model=_MODEL,
        serialization_format="skops",
        skops_trusted_types=model.types,
        code=_CODE,
        sklearn_version=_version("scikit-learn"),
    )
    about.save(folder / "MLmodel")
    (folder / _MODEL).write_bytes(model.content)
    (folder / _CODE).write_bytes(_code())
    for name, text in _environment_files().items():
        (folder / name).write_text(text)


@cache
def _code() -> bytes:
    """The library as an archive that Python imports from: one upload, and not a hundred."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path in sorted(PACKAGE.rglob("*.py")):
            if path.relative_to(PACKAGE).parts[0] not in _NOT_BUNDLED:
                entry = zipfile.ZipInfo(path.relative_to(PACKAGE.parent).as_posix())
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


@cache
def _environment_files() -> dict[str, str]:
    python = platform.python_version()
    requirements = [f"{name}=={_version(name)}" for name in _REQUIREMENTS]
    environments = {
        "conda": {
            "name": "mlflow-env",
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": requirements}],
        },
        "virtualenv": {
            "python": python,
            "build_dependencies": ["pip", "setuptools", "wheel"],
            "dependencies": ["-r requirements.txt"],
        },
    }
    files = {_ENVIRONMENTS[kind]: yaml.safe_dump(each) for kind, each in environments.items()}
    return files | {"requirements.txt": "\n".join(requirements)}
