"""Real runs on a table with awkward names, reported by the command and opened in a browser."""

import csv
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from fslab.pages.drawing import Figure
from fslab.report.build import PAGE, report_files
from tests.browser import opened
from tests.commands import Project
from tests.report.runs import blocks, report, run
from tests.report.test_answers import paper

NAMES = ["<script>alert(1)</script>", "=cmd()", "$x$", "${oc.env:HOME}", "a/b [%]", "$\\frac{$"]


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("report"))
    noise = np.random.default_rng(0)
    y = noise.integers(2, size=60)
    frame = pd.DataFrame({name: y + noise.normal(0, 0.5, 60) for name in NAMES})
    frame.assign(label=np.array(["no", "yes"])[y]).to_csv(project.path / "=t().csv", index=False)
    common = ["dataset=file", "dataset.path='=t().csv'", "learner=c45", "log_model=false"]
    project.fslab("run", "-m", *common, "selector=ig", "tuning=none,optuna", "cv.folds=3")
    project.fslab("report")
    return project


def texts(svg):
    return [each.text or "" for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_in_a_browser(reported, browser, width):
    page = opened(browser, reported.path / "reports" / PAGE, width)
    assert page.locator(".answer").first.inner_text().startswith("The best plan is ig")
    assert set(page.locator(".answer li").all_inner_texts()) <= set(NAMES)
    assert page.locator(".answer li").count() and " <= " in page.locator("pre").first.inner_text()
    assert {"as no", "as yes", "precision"} <= set(page.locator("th").all_inner_texts())
    assert set(NAMES) <= set(page.locator("td").all_inner_texts())
    sources = [each.get_attribute("src") for each in page.locator("img").all()]
    drawn = {text for each in sources for text in texts(b64decode(each.partition(",")[2]))}
    assert {"features kept", "margin of ig", "tuning trials (optimistic)", "seconds"} <= drawn
    for link in page.locator("a[href^=tables], a[href^=figures]").all():
        assert (reported.path / "reports" / link.get_attribute("href")).is_file()


def test_labels_stay_text_everywhere(browser, tmp_path):
    names = [*NAMES, "_{0} 名\x07"]
    runs = [
        run(method, 0.7 + i / 50, dataset=dataset, learner=NAMES[2])
        for i, method in enumerate(names)
        for dataset in NAMES[:3]
    ]
    made = report(runs, NAMES[0], detail=1)
    for figure in blocks(made.section, Figure):
        assert all(any(name in text for text in texts(figure.svg)) for name in NAMES)
    (tmp_path / PAGE).write_bytes(report_files([made])[PAGE])
    page = opened(browser, tmp_path / PAGE, 375)
    assert page.locator("h2").inner_text() == NAMES[0]
    assert set(NAMES) <= set(page.locator("td").all_inner_texts())


def test_no_cell_is_a_formula(reported):
    cells = set()
    for path in (reported.path / "reports/tables").glob("*.csv"):
        cells.update(*csv.reader(path.read_text(encoding="utf-8").splitlines()))
    assert "'=t()" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_the_command_keeps_a_page_that_it_did_not_make(reported):
    (mine := reported.path / "site" / PAGE).parent.mkdir()
    mine.write_text("mine")
    assert "--force" in reported.fslab("report", "--output", "site", status=1).stderr
    assert mine.read_text() == "mine"
    reported.fslab("report", "Default", "--output", "site", "--force")
    for name in (PAGE, "tables/answers.csv"):
        assert (mine.parent / name).read_bytes() == (reported.path / "reports" / name).read_bytes()


@pytest.fixture(scope="module")
def papers_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("papers") / PAGE
    path.write_bytes(report_files([paper("khan"), paper("ozturk")])[PAGE])
    return path


def test_print_loses_no_column_and_no_folded_part(browser, papers_page):
    page = browser.new_page(viewport={"width": 700, "height": 1000})  # A4, less its margins
    page.goto(papers_page.as_uri())
    visible = "tables => tables.map(table => table.checkVisibility())"
    assert not all(page.locator("table").evaluate_all(visible))
    page.emulate_media(media="print")
    assert all(page.locator("table").evaluate_all(visible))
    edges = "all => all.map(each => each.getBoundingClientRect().right)"
    assert max(page.locator("table, img").evaluate_all(edges)) <= 700


def test_a_phone_shows_whole_figures_and_keeps_the_navigation(browser, papers_page):
    page = opened(browser, papers_page, 375)
    images = page.locator("img").evaluate_all(
        "all => all.map(each => [each.getBoundingClientRect().right, each.naturalWidth])"
    )
    assert all(right <= 375 and drawn_width < 600 for right, drawn_width in images)
    page.locator("footer").scroll_into_view_if_needed()
    assert page.locator("nav").bounding_box()["y"] == 0
