"""The first plan's lead on rows that its landmarks never saw.

``python -m benchmarks.knowledge.fresh FOLDER``. In the knowledge base, a small table's landmarks
and results come from the same rows, which flatters the advice. Here each third of such a table is
tested in turn, and the advice comes from the other two thirds and from the other families.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.knowledge.__main__ import subjects_of
from fslab.data.folds import partitions
from fslab.experiment.config.compose import Composer
from fslab.experiment.running.run import run
from fslab.kernels.threads import serial_blas
from fslab.meta.aims import Aim
from fslab.meta.features import meta_features
from fslab.meta.forecast import Forecast
from fslab.meta.grow import Subject
from fslab.meta.holdout import with_test_rows
from fslab.meta.knowledge_base import SHIPPED, KnowledgeBase
from fslab.meta.plan import HABITS
from fslab.meta.regret import mean_with_interval
from fslab.progress import tracked_map

#: On a larger table, most rows are not in the landmarks' sample anyway.
_MAX_ROWS = 2000
#: Wider tables would take most of the time.
_MAX_COLUMNS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, help="the folder that has real/ and published/")
    base, compose = KnowledgeBase.read(SHIPPED), Composer()
    small = base.tables.query("rows < @_MAX_ROWS and attributes <= @_MAX_COLUMNS")["name"]
    subjects = subjects_of(parser.parse_args().files.resolve(), f"^({'|'.join(small)})$", base)
    plans = Aim().candidates(base)
    # Hydra composes on one thread only. The table is handed over, so any table's job will do.
    jobs = {plan: subjects[0].job(plan, compose) for plan in plans}

    def tested(subject: Subject) -> pd.Series:
        table, families = subject.dataset.table, base.tables["family"]
        known = base.on(families.index[families != subject.described["family"]])
        among, rows = [known.number(each) for each in Aim().candidates(known)], []
        for fold in next(partitions(table, table.rows, 3, 1)):
            dataset, shared = with_test_rows(subject.dataset, fold), {}
            forecast = Forecast(known, meta_features(dataset), "accuracy")
            first = known.plans[forecast.rank(Aim(), among, 1)[0]]
            found = [run(jobs[plan], dataset, shared).metrics for plan in (*HABITS, first)]
            rows.append([each["accuracy"] for each in found])
        return pd.Series(np.mean(rows, axis=0), ["forest", "boosting", "first plan"])

    with serial_blas():
        families = pd.Index([each.described["family"] for each in subjects], name="family")
        found = pd.DataFrame(tracked_map("Testing", tested, subjects, "tables"), families)
    habit = found[["forest", "boosting"]].mean().idxmax()
    print(f"On {len(found)} tables, beside {habit}.")
    for name in found:
        lead = 100 * mean_with_interval(found[name] - found[habit])
        print("{}: {:+.2f} ({:+.2f} to {:+.2f})".format(name, *lead))


if __name__ == "__main__":
    main()
