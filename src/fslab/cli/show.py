"""``fslab show``."""

from collections.abc import Iterator, Sequence
from textwrap import fill
from typing import TYPE_CHECKING

from fslab.cli import parser_for
from fslab.cli.console import table_text
from fslab.errors import printable

if TYPE_CHECKING:
    from fslab.evaluation.winner import Candidate
    from fslab.experiment.store.runs import StoredRun
    from fslab.experiment.store.store import Store

_WIDTH = 100
#: With more classes than this, the matrix's columns are numbered instead of named.
_NAMED_CLASSES = 6


def main(argv: Sequence[str]) -> None:
    parser = parser_for("show")
    parser.add_argument(
        "run_id", nargs="?", help="or its first characters; default: the latest run"
    )
    run_id = parser.parse_args(argv).run_id

    from fslab.experiment.store.recovery import open_store
    from fslab.experiment.store.runs import finished_run

    store = open_store()
    print(printable("\n\n".join(filter(None, _parts(store, finished_run(store, run_id))))))


def _parts(store: Store, run: StoredRun) -> Iterator[str]:
    from fslab.answer.answer import Answer
    from fslab.experiment.running.record import ANSWER
    from fslab.experiment.running.wording import run_answer
    from fslab.experiment.store.artifacts import kept_features, optional, out_of_fold

    def text(name: str) -> str:
        return (optional(store.read_text, run.run_id, name) or "").rstrip()

    yield f"Run {run.run_id}: {run.job.name}\n{text('data.txt')}".rstrip()
    if run.job.settings.get("explain") and (answer := text(ANSWER)):
        yield str(Answer.from_json(answer))
    else:
        yield fill(f"{run_answer(run.metrics, run.tags)} {run.tags.get('notes', '')}", _WIDTH)
        if (names := kept_features(store, run.run_id)) is not None:
            yield fill(f"Kept: {', '.join(names) or 'nothing'}", _WIDTH, break_on_hyphens=False)
    if model := text("model.txt"):
        yield f"The model, fitted on all rows. In brackets are a rule's rows and errors.\n{model}"
    if tested := out_of_fold(store, run):
        yield _errors(run) if tested.truth.classes is None else _confusion(tested)


def _errors(run: StoredRun) -> str:
    from fslab.metrics import get_metric

    metrics = [get_metric(name) for name in ("r2", "rmse", "mae") if name in run.metrics]
    figures = (f"{each.title} {each.format(run.metrics[each.name])}" for each in metrics)
    return f"On the test rows: {', '.join(figures)}"


def _confusion(tested: Candidate) -> str:
    from fslab.evaluation.confusion import Confusion

    confusion = Confusion.of(tested.truth.y, tested.prediction.values, tested.truth.classes)
    table, n_classes = confusion.table(), len(confusion.classes)
    headers = list(table)
    if n_classes > _NAMED_CLASSES:
        table[headers[0]] = [f"{n}: {name}" for n, name in enumerate(confusion.classes, 1)]
        headers[1 : n_classes + 1] = range(1, n_classes + 1)
    figures = table.columns[-3:]
    table[figures] = table[figures].map("{:.3f}".format, na_action="ignore").fillna("")
    right, n_rows = confusion.counts.trace(), confusion.counts.sum()
    return (
        f"Confusion matrix of the test rows: {right:,} of {n_rows:,} right, kappa "
        f"{confusion.kappa:.3f}\n{table_text(table.to_numpy(), headers)}"
    )
