from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare, wilcoxon

from fslab.errors import InputError
from fslab.experiment.store.runs import FailedRun
from fslab.experiment.studies.cells import Study
from fslab.pages.content import HtmlTable, Names
from fslab.pages.drawing import Figure
from fslab.report.build import ANSWERS, PAGE, PICTURE, read_chapters, report_files
from tests.report.runs import Artifacts, blocks, prose, report, run


def table_of(made, file):
    return next(each.frame for each in blocks(made.section, HtmlTable) if each.file == file)


@pytest.mark.parametrize(
    ("reach", "verdict"), [(0.05, "better"), (0.105, "as good"), (0.2, "undecided")]
)
def test_a_run_keeps_its_verdict_among_others(reach, verdict):
    made = report([run("cfs", 0.9, reach=reach), run("ig"), run("gr"), run("none")])
    assert made.answer["verdict"] == verdict
    assert "10.00 points better" in made.answer["answer"]
    assert f"{10 - 100 * reach:+.2f} to {10 + 100 * reach:+.2f}" in made.answer["answer"]


def test_a_narrow_winner_is_corrected_and_a_clear_one_is_not():
    narrow, clear = (report([run(f"m{j}", 0.6 - j * gap) for j in range(8)]) for gap in (1e-3, 0.6))
    assert "Corrected for having been picked from 8" in narrow.answer["answer"]
    assert narrow.answer["corrected_gain"] < narrow.answer["gain"] - 1
    assert clear.answer["corrected_gain"] == clear.answer["gain"]


def test_a_winner_across_datasets_is_corrected():
    gains = np.random.default_rng(0).normal(0, 0.02, (10, 20))
    made = report(
        run(f"m{j}", 0.8 + gain, dataset=f"d{i}") for (i, j), gain in np.ndenumerate(gains)
    )
    assert made.answer["gain"] > 1 and abs(made.answer["corrected_gain"]) < 0.7


def test_the_answer_says_when_the_trivial_model_is_not_beaten():
    made = report([run("cfs", 0.45, baseline=0.3, tags={"beats_trivial": "no"})])
    assert "has 50.0%: this model does not beat it" in made.answer["answer"]


def test_variants_of_one_table_count_once():
    made = report(
        run(method, 0.85 + i / 100, dataset=f"vote drop={i}")
        for i in range(7)
        for method in ("cfs", "ig")
    )
    assert "7 variants of 1 table" in made.answer["answer"]
    assert made.answer["verdict"] == "undecided" and np.isnan(made.answer["p_holm"])
    assert "p =" not in prose(made) and "Friedman" not in prose(made)


def test_all_features_can_win():
    made = report([run("cfs", 0.85), run("none", 0.9, learner="rf", baseline=0.9)])
    assert "No selection beats rf on all features (90.0%)" in made.answer["answer"]


def test_a_tie_goes_to_fewer_features():
    assert report([run("cfs"), run("ig", metrics={"n_selected": 2.0})]).answer["method"] == "ig"


def test_optimistic_runs_are_marked_and_never_win():
    leaky = run("wrapper", 0.99, reach=0.0, protocol="paper")
    made = report([leaky, run("cfs", 0.81)])
    assert made.answer["method"] == "cfs"
    tables = [each.frame for each in blocks(made.section, HtmlTable) if "meaning" not in each.frame]
    cells = [x for table in tables for x in table.to_numpy().ravel()]
    assert {x for x in cells if "wrapper" in str(x)} == {"wrapper (optimistic)"}
    assert made.files["results"].query("optimistic")["verdict"].tolist() == [""]
    assert "Nothing wins" in report([leaky]).answer["answer"]


def test_the_latest_repeat_counts():
    made = report([run("cfs", 0.9), run("cfs", 0.7)])
    assert made.answer["score"] == 70
    assert "A later repeat replaces 1 run" in prose(made)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"cv": {"folds": 5, "repeats": 1}},
        {"cv": {"folds": 10, "repeats": 3}},
        {"cost": "inverse_frequency"},
        {"positive": "u"},
        {"tolerance": 0.05},
        {"metrics": {"f1_macro": 0.7, "baseline_f1_macro": 0.8}, "tags": {"metric": "f1_macro"}},
        {"tags": {"dataset_md5": "1" * 32}},
        {"selector": {"k": 3}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_runs_that_differ_are_neither_mixed_nor_dropped(change):
    made = report([run("cfs", 0.9, selector={"k": None}), run("cfs", 0.7, **change)])
    results = made.files["results"].query("method != 'all features'")
    assert sorted(np.sign(results["gain"])) == [-1, 1]
    assert not results.duplicated(["setting", "dataset", "method"]).any()
    assert "repeat" not in prose(made)


def test_the_least_cost_wins():
    def costing(method, cost):
        metrics = {"cost": cost, "baseline_cost": 0.5, "gain": 0.5 - cost}
        return run(method, metrics=metrics, tags={"metric": "cost"}, cost="inverse_frequency")

    made = report([costing("cfs", 0.6), costing("ig", 0.2)])
    assert made.answer["method"] == "ig"
    assert "0.300 better" in made.answer["answer"]


def test_a_metric_without_values_is_said():
    assert "No run has a value of AUC" in prose(report([run(tags={"metric": "roc_auc"})]))


def test_a_plan_cannot_win_by_running_only_on_easy_datasets():
    runs = [run(method, 0.7, dataset=name) for name in "abcd" for method in ("cfs", "ig")]
    made = report([*runs, run("lucky", 0.99, dataset="a")])
    assert made.answer["method"] == "cfs"
    assert "leaves out 1 run" in made.answer["answer"]
    assert table_of(made, "plans")["method"].tolist()[-1] == "lucky"


def test_tests_across_datasets_agree_with_scipy():
    gains = np.random.default_rng(0).normal([0.05, 0, -0.01], 0.02, (12, 3))
    made = report(
        run(f"m{j}", 0.8 + gain, dataset=f"d{i}") for (i, j), gain in np.ndenumerate(gains)
    )
    assert (made.answer["method"], made.answer["verdict"]) == ("m0", "better")
    assert made.answer["p_holm"] == round(3 * wilcoxon(gains[:, 0]).pvalue, 4)
    pairs = table_of(made, "pairs").set_index(["first", "second"])
    assert pairs.loc[("m0", "m2"), "p"] == pytest.approx(wilcoxon(gains[:, 0], gains[:, 2]).pvalue)
    assert friedmanchisquare(*gains.T, np.zeros(12)).pvalue < 0.001
    assert "finds a difference among the 4 methods over 12 tables (p < 0.001)" in prose(made)


def test_methods_that_always_tie_do_not_differ():
    made = report(run(method, dataset=name) for name in "abc" for method in ("cfs", "ig"))
    assert "finds no difference" in prose(made)


def test_too_few_datasets_are_said_to_be():
    def said(n_datasets):
        return report(run("cfs", 0.9, dataset=f"d{i}") for i in range(n_datasets)).answer["answer"]

    assert "no difference could pass" in said(5)
    assert "It is distinguishably better" in said(6)


@pytest.mark.parametrize(("tuned", "said"), [(0.83, "at least as"), (0.81, "not as")])
def test_a_tuned_margin_meets_the_best_single_fixed_one(tuned, said):
    fixed = {"0.1": (0.9, 0.7), "0.2": (0.76, 0.88)}  # the best on each dataset would be 0.89
    runs = [
        run(f"ig margin={margin}", score, dataset=name, selector={"margin": float(margin)})
        for margin, scores in fixed.items()
        for name, score in zip("ab", scores, strict=True)
    ]
    runs += [run("ig tuned", tuned, dataset=name) for name in "ab"]
    runs += [run("cfs", 0.95, dataset=name) for name in "ab"]
    expected = f"ig tuned is {said} accurate as the best single fixed margin (ig margin=0.2)"
    assert expected in report(runs).answer["answer"]


def test_features_are_counted_over_folds():
    frame = table_of(report([run()]), "folds")
    assert frame.to_numpy().tolist() == [["x", 0.75], ["y", 0.25]]


def test_the_answers_do_not_depend_on_order_ids_or_times():
    def answers(step, seconds):
        runs = [
            run(method, dataset=name, seed=seed, metrics={"fit_seconds": seconds})
            for name in "ab"
            for method in ("cfs", "ig")
            for seed in (1, 2)
        ]
        return report_files([report(runs[::step])])[ANSWERS].to_csv()

    assert answers(1, 0.1) == answers(-1, 7.0)


def test_a_big_experiment_reads_and_draws_only_what_it_shows():
    noise, store = np.random.default_rng(0), Artifacts()
    runs = [
        run(f"m{j}", noise.uniform(0.7, 0.9), dataset=f"d{i}", learner=f"l{k}")
        for i, j, k in np.ndindex(60, 20, 7)
    ]
    made = report(runs, detail=2, store=store)
    assert store.reads <= 2 * (20 * 7 + 20)
    assert len(list(blocks(made.section, Figure))) <= 5
    assert len(report_files([made])[PAGE]) < 1_000_000
    assert len(made.files["results"]) == len(runs) + 60 * 7


def test_only_experiments_with_runs_are_reported(monkeypatch):
    runs = {"Default": [], "mine": [run("none")]}
    store = SimpleNamespace(experiment_names=lambda: list(runs))
    monkeypatch.setattr("fslab.report.build.finished_runs", lambda store, name: runs[name])
    monkeypatch.setattr("fslab.report.build.failed_runs", lambda *_: [])
    monkeypatch.setattr(store, "read_text", Artifacts().read_text, raising=False)
    assert [each.section.title for each in read_chapters(store, [], 0)] == ["mine"]
    with pytest.raises(InputError, match="no finished fslab runs"):
        read_chapters(store, ["Default"], 0)
    with pytest.raises(InputError, match="Did you mean 'mine'"):
        read_chapters(store, ["mien"], 0)


def test_the_report_opens_with_the_best_plan_and_the_smallest_as_good():
    sizes = {"best": (0.9, 8), "small": (0.892, 3), "tiny": (0.88, 1)}
    runs = [run(name, score, metrics={"n_selected": n}) for name, (score, n) in sizes.items()]
    best, small = report(runs).section.blocks[:2]
    assert "is best with nb" in best.text and "8 of 10 features" in best.text
    assert "within 1.00 points" in small.text and "is small with nb" in small.text
    assert [best.names, small.names] == [[each.run_id] for each in runs[:2]]
    [only] = blocks(report(runs[::2]).section, Names)
    assert "No smaller one" in only.text


def test_a_small_share_is_not_zero():
    metrics = {"n_selected": 5.0, "n_features": 6830.0}
    made = report(run(dataset=name, metrics=metrics) for name in "ab")
    assert "keeping 0.07% of the features" in made.answer["answer"]


def test_one_method_meets_each_of_the_others():
    gains = np.random.default_rng(0).normal([0.05, 0, -0.01], 0.02, (12, 3))
    runs = [run(f"m{j}", 0.8 + gain, dataset=f"d{i:02}") for (i, j), gain in np.ndenumerate(gains)]
    made = report(runs, control="m1")
    leads = table_of(made, "control").set_index("m1 against")
    assert leads.loc["m0", "mean lead"] == pytest.approx(100 * (gains[:, 1] - gains[:, 0]).mean())
    assert leads.loc["m0", "p (Holm)"] == pytest.approx(3 * wilcoxon(*gains.T[:2]).pvalue)
    scores = table_of(made, "scores-nb").set_index("dataset")
    np.testing.assert_allclose(scores[["m0", "m1", "m2"]][:-1], 80 + 100 * gains)


def test_tables_come_as_latex_and_figures_as_files():
    made = report(run("a_b & 5%\\x", 0.9, dataset=name) for name in "ab")
    files = report_files([made], "pdf")
    tex = files["tables/mine-scores-nb.tex"].decode()
    assert r"a\_b \& 5\%\textbackslash x" in tex and r"\bfseries 90.0" in tex
    figures = [content for name, content in files.items() if name.startswith("figures/")]
    assert len(figures) == len(list(blocks(made.section, Figure))) > 0
    assert all(each.startswith(b"%PDF") for each in figures)


def test_failed_runs_are_listed():
    made = report([run()], failed=[FailedRun("0123456789", "a/ig/nb k=0", "k is wrong.")])
    assert table_of(made, "failed").iloc[0].tolist() == ["01234567", "a/ig/nb k=0", "k is wrong."]
    assert "1 run failed" in prose(made)


def test_a_study_names_its_source_and_profile_and_claims_no_more():
    for profile in ("default", "full"):
        cell = next(each for each in Study("knowledge").cells("full") if each.profile == profile)
        made = report([run(tags={"cell": cell.key})], "knowledge")
        assert f"Profile: {profile}" in prose(made) and "Sunil Vadera" in prose(made)
        assert "too few to judge" in prose(made) and "regret" not in prose(made)
        assert f"comes from the {profile} profile".encode() in report_files([made])[PAGE]


def paper(name):
    """Every selection gains 4 points on all rows, and 1 when nested."""
    runs = []
    for row, cells in Study(name).published():
        for protocol, gain in (("paper", 0.04), ("nested", 0.01)):
            labels = {"dataset": row["dataset"], "learner": row["learner"], "protocol": protocol}
            score = 0.8 + gain * (row["selector"] != "none")
            own = {"tags": {"cell": cells[protocol].key}, "selector": {"k": row["k"]}}
            runs.append(run(f"{row['selector']} k={row['k']}", score, **labels, **own))
    return report(runs, name)


def test_papers_show_what_survives_nesting():
    amarnath, khan = paper("amarnath"), paper("khan")
    assert "25% of it survives nesting (+1.00 of +4.00 points)" in khan.answer["answer"]
    assert "knn — Substitute learner" in prose(khan)
    assert amarnath.answer["datasets"] == 14  # though a ranker's k differs between them
    assert PICTURE not in report_files([khan])
    files = report_files([amarnath, khan])
    assert files[PICTURE].startswith(b"\x89PNG")
    assert files[PAGE].index(b"by +4.00 points") < files[PAGE].index(b"<h2>amarnath")
    assert isinstance(files["tables/khan-paper.csv"], pd.DataFrame)
