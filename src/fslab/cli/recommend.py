"""``fslab recommend``."""

import argparse
import logging
from collections.abc import Sequence

from fslab.cli import parser_for, require_budget, table_command
from fslab.errors import require, require_count
from fslab.experiment.config.compose import Composer
from fslab.experiment.config.overrides import (
    for_hydra,
    key_of,
    last_of_each,
    section_of,
    table_overrides,
)

log = logging.getLogger("fslab")

#: What a plan or an option decides, and an override therefore may not.
_NOT_THE_USERS = ("selector", "search", "learner", "tuning", "protocol", "least_cost")


def main(argv: Sequence[str]) -> None:
    args = _parse(argv)
    common = _overrides(args)

    from fslab.cli.advice import Findings
    from fslab.data.target import CLASSIFICATION
    from fslab.experiment.config.build import build_dataset
    from fslab.meta.advice import advise
    from fslab.meta.aims import BALANCED, Aim, recorded_metric
    from fslab.meta.features import meta_features
    from fslab.meta.holdout import hold_out
    from fslab.meta.knowledge_base import KnowledgeBase
    from fslab.meta.similarity import novelties
    from fslab.metrics import Scorer

    base, compose = KnowledgeBase.read(), Composer()
    Aim(BALANCED, learner=args.learner).candidates(base)  # a wrong name shows at once
    job = compose(common)
    require_count("cv.folds", job.settings["cv"]["folds"], 2)
    require_count("cv.repeats", job.settings["cv"]["repeats"])
    dataset = build_dataset(job)
    require(
        dataset.table.target.task == CLASSIFICATION,
        f"The recommender knows only classification, and {dataset.y.name!r} is a numeric target. "
        "Compare methods with a sweep, such as `fslab run -m selector=anova,cfs,lasso`; or if its "
        "values are classes, add task=classification.",
    )
    log.info(f"{job.table}: {dataset.summary()}")
    if args.verify:
        dataset = hold_out(dataset, job.settings["seed"])
    rows, settings = dataset.table.rows[: len(dataset.y) - dataset.n_test], job.settings
    scoring = {key: settings[key] for key in ("positive", "cost")}
    metric = Scorer.of(settings["metric"], dataset.table, rows, **scoring).metric
    aim = Aim(recorded_metric(metric, base), args.aim == "few", args.learner)
    features, verification = meta_features(dataset), None
    advice = advise(base, features, aim, args.top)

    if args.verify:
        from fslab.experiment.running.runner import Runner
        from fslab.meta.verify import verify

        own = "experiment=${oc.env:MLFLOW_EXPERIMENT_NAME,recommend}", "protocol=nested"
        jobs = {
            each.plan: compose(last_of_each([*own, *each.plan.overrides, *common]))
            for each in sorted(advice, key=lambda each: each.seconds)
        }
        verification = verify(Runner(), dataset, jobs, metric, aim, args.budget)
    outside = novelties(base.tables, features)
    found = Findings(job, metric, aim, advice, outside, verification, dataset.n_test)
    if args.json:
        found.print_json()
    else:
        found.print_text(table_command("select", args))


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = parser_for("recommend")
    option = parser.add_argument
    option("file", help="a table's path, or a built-in name")
    option(
        "overrides", nargs="*", metavar="KEY=VALUE", help="such as metric=roc_auc, dataset.group=id"
    )
    option("--target", metavar="COLUMN", help="default: the last")
    option("--learner", metavar="NAME", help="only plans with this learner")
    option("--aim", choices=("accuracy", "cost", "few"), default="accuracy")
    option("--top", type=int, default=5, metavar="N", help="how many plans; default: 5")
    option("--verify", action="store_true", help="run the plans, log them, and test the winner")
    option("--budget", type=float, default=120, metavar="SECONDS", help="to verify; default: 120")
    option("--json", action="store_true", help="print a list of objects, best first")
    args = parser.parse_intermixed_args(argv)
    require_count("--top", args.top)
    require_budget(args.budget)
    return args


def _overrides(args: argparse.Namespace) -> list[str]:
    """What every plan's command has in common."""
    for each in args.overrides:
        require(
            section_of(each) not in _NOT_THE_USERS and key_of(each) != "dataset",
            f"recommend chooses {key_of(each)} itself. Steer it with --learner and --aim.",
        )
    words = table_overrides(args.file, args.target)
    if args.aim == "cost":
        words += ["metric=cost", "cost=inverse_frequency"]
    return last_of_each([*words, *for_hydra(args.overrides)])
