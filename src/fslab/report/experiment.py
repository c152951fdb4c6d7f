"""One experiment's chapter: the answer, and then the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from fslab.answer.answer import Answer
from fslab.answer.page import answer_blocks
from fslab.data.io.summary import count
from fslab.experiment.running.record import ANSWER
from fslab.experiment.store.artifacts import optional
from fslab.experiment.store.runs import FailedRun
from fslab.experiment.store.store import Store
from fslab.experiment.studies.papers import comparison
from fslab.pages.content import Block, HtmlTable, Paragraph, Section
from fslab.report import context, papers
from fslab.report.answer import answer, answer_row
from fslab.report.charts import kept_chart, margin_charts, time_chart
from fslab.report.comparison import comparison_blocks
from fslab.report.detail import dataset_blocks
from fslab.report.picking import with_optimism
from fslab.report.ranks import rank_blocks
from fslab.report.results import Results, best_first, split
from fslab.report.standings import Standings, standings
from fslab.report.tables import every_result, grid_table, plans_table, winners_table
from fslab.report.trade import trade_blocks
from fslab.report.tuned import against_fixed, tuning_answer, tuning_blocks

#: Settings after this many get their answer and their scores, but no figures.
_DETAILED_SETTINGS = 3
#: A longer list of datasets is folded away.
_LISTED_DATASETS = 25
#: The study whose runs teach Shilbayeh and Vadera's meta-learner.
_KNOWLEDGE = "knowledge"


@dataclass(frozen=True)
class Chapter:
    """An experiment's section, its row of answers.csv, and tables that only go to files."""

    section: Section
    answer: dict[str, Any]
    files: dict[str, pd.DataFrame]
    profile: str | None  #: of a study that differs between the profiles


def chapter(
    name: str,
    runs: pd.DataFrame,
    store: Store,
    n_detailed: int,
    *,
    control: str | None = None,
    failed: Sequence[FailedRun] = (),
) -> Chapter:
    """Report the runs of an experiment, with a part for each of ``n_detailed`` datasets."""
    study = context.study_of(name, runs)
    groups = split(papers.as_published(study, runs) if study and study.paper else runs)
    files, opening, evidence = {"results": every_result(groups)}, [], []
    if study and study.paper:
        files["paper"] = compared = papers.with_gains(comparison(study, runs))
        opening = [papers.paper_answer(compared)]
        evidence = [Section("Published, reproduced and nested", papers.paper_blocks(compared))]
        if len(groups[0].contenders):  # the optimistic runs have been shown
            groups = [replace(each, rows=each.rows[~each.rows["optimistic"]]) for each in groups]
    if name == _KNOWLEDGE:
        from fslab.report.meta import meta_section  # only this chapter needs meta-features

        evidence.append(meta_section(runs))
    groups = [with_optimism(each, store, _detailed(each, n_detailed)) for each in groups]
    (main, table), *others = [(each, standings(each)) for each in groups]
    answers = [*opening, *_answers(main, table)]
    if others:
        answers.append(
            f"That holds for one setting ({main.setting}). Runs with another seed, "
            "cross-validation, metric or cost are not mixed in: see Other settings."
        )
    blocks = context.study_blocks(study, runs) if study else []
    blocks += [] if opening else trade_blocks(main, table.plans, store)
    blocks += [Paragraph(each, "answer") for each in answers]
    blocks += [_provenance(main, len(failed)), context.glossary(runs), *_selects(runs, store)]
    blocks += [*evidence, *_evidence(main, table, store, n_detailed, control)]
    if others:
        blocks.append(_other_settings(others, store, n_detailed))
    section = Section(name, [*blocks, *context.failure_blocks(failed)])
    row = {"experiment": name, **answer_row(main, table), "other_settings": len(others)}
    profile = context.profile_of(study, runs) if study else None
    return Chapter(section, row | {"answer": " ".join(answers)}, files, profile)


def _selects(runs: pd.DataFrame, store: Store) -> list[Block]:
    """The whole answer of the latest `fslab select` on each dataset."""
    latest = {run.job.table: run for run in runs["run"] if run.job.settings.get("explain")}
    return [
        Section(f"fslab select on {name}", answer_blocks(Answer.from_json(text)), collapsed=True)
        for name, run in latest.items()
        if (text := optional(store.read_text, run.run_id, ANSWER))
    ]


def _detailed(results: Results, n_detailed: int) -> list[str]:
    """The datasets with most runs. A single one is always shown in detail."""
    sizes = results.rows.groupby("dataset").size().sort_values(ascending=False, kind="stable")
    return sorted(sizes.index[: 1 if len(sizes) == 1 else n_detailed])


def _answers(results: Results, table: Standings) -> list[str]:
    tuning = tuning_answer(against_fixed(results), results.scale)
    return [answer(results, table), *filter(None, [tuning])]


def _provenance(results: Results, n_failed: int = 0) -> Paragraph:
    said = f"Setting: {results.setting}."
    if n_failed:
        said += f" {count(n_failed, 'run')} failed: see the end of this part."
    if results.n_repeated:
        said += f" A later repeat replaces {count(results.n_repeated, 'run')}."
    if results.n_undefined:
        said += f" The metric is undefined for {count(results.n_undefined, 'run')}, left out."
    if results.rows["optimistic"].any():
        said += " Optimistic runs selected on all rows, test rows too: they get no verdict."
    return Paragraph(said, "note")


def _evidence(
    results: Results, table: Standings, store: Store, n_detailed: int, control: str | None = None
) -> list[Block]:
    rows, scale = results.rows, results.scale
    if rows.empty:
        return []
    tuning = tuning_blocks(against_fixed(results), scale)
    if rows["dataset"].nunique() == 1:
        parts = {
            "Scores": dataset_blocks(rows, scale, store, "scores"),
            "Tuned against fixed": tuning,
        }
    else:
        parts = {
            "Scores": _scores(results, table),
            "Tuned against fixed": tuning,
            "Ranks across datasets": rank_blocks(table),
            "Method against method": comparison_blocks(table, scale, control),
            "By dataset": _by_dataset(results, store, n_detailed),
        }
    parts["Time"] = [*time_chart(rows)]
    return [Section(title, blocks) for title, blocks in parts.items() if blocks]


def _scores(results: Results, table: Standings) -> list[Block]:
    if len(table.datasets) < 2:
        return []
    scale = results.scale
    plans = [plans_table(table, scale)] if len(table.plans) else []
    return [
        grid_table(table.rows, scale, table.plans, "scores"),
        *(Section("Each plan", [each], collapsed=True) for each in plans),
        *kept_chart(table.rows, scale),
        *margin_charts(table.rows, scale),
    ]


def _by_dataset(results: Results, store: Store, n_detailed: int) -> list[Block]:
    rows = results.rows
    n_datasets = rows["dataset"].nunique()
    blocks: list[Block] = [winners_table(results)] if len(results.contenders) else []
    if blocks and n_datasets > _LISTED_DATASETS:
        blocks = [Section("The best on each dataset", blocks, collapsed=True)]
    for name in _detailed(results, n_detailed):
        plans = results.contenders[results.contenders["dataset"] == name]
        own = trade_blocks(results, best_first(plans), store)
        own += dataset_blocks(rows[rows["dataset"] == name], results.scale, store)
        blocks.append(Section(name, own, collapsed=True))
    if n_datasets > n_detailed:
        said = (
            f"{n_detailed} of {n_datasets} datasets are shown in detail. The table of all results "
            f"has the rest, and --detail {n_datasets} shows them here."
        )
        blocks.append(Paragraph(said, "note"))
    return blocks


def _other_settings(others: list[tuple[Results, Standings]], store: Store, detail: int) -> Section:
    columns = ["setting", "method", "learner", "score", "gain", "verdict"]
    rows = pd.DataFrame([answer_row(*each) for each in others])[columns]
    blocks: list[Block] = [
        HtmlTable(rows, "The best selection under each.", {"score": "#.3g", "gain": "+z.2g"})
    ]
    for number, (results, table) in enumerate(others, 1):
        own = trade_blocks(results, table.plans, store)
        own += [Paragraph(each, "answer") for each in _answers(results, table)]
        own.append(_provenance(results))
        if number < _DETAILED_SETTINGS:
            all_fit = results.rows["dataset"].nunique() <= detail
            own += _evidence(results, table, store, detail if all_fit else 0)
        elif len(table.rows):
            own.append(grid_table(table.rows, results.scale, table.plans))
        blocks.append(Section(results.setting, own, collapsed=True))
    return Section("Other settings", blocks)
