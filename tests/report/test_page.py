"""Real runs on a table with awkward names, reported by the command and opened in a browser."""

import csv
import shutil
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from fslab.pages.drawing import Figure
from fslab.report.build import PAGE, report_files
from tests.commands import Project
from tests.report.runs import blocks, report, run

NAMES = ["<script>alert(1)</script>", "=cmd()", "$x$", "${oc.env:HOME}", "a/b [%]", "$\\frac{$"]
QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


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


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no chromium on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def opened(browser, path, width):
    """The page with everything unfolded, having checked that it is inert, whole and fits."""
    page, events = browser.new_page(viewport={"width": width, "height": 800}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: events.append(what))
    page.on("request", lambda request: events.append(request.url))
    page.goto(path.as_uri())
    for summary in page.locator("summary").all():
        summary.click()
    assert [each for each in events if not str(each).startswith("data:")] == [path.as_uri()]
    assert page.locator("script, details:not([open])").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    return page


def texts(svg):
    return [each.text or "" for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_in_a_browser(reported, browser, width):
    page = opened(browser, reported.path / "reports" / PAGE, width)
    assert page.locator(".answer").first.inner_text().startswith("On =t(), the best selection is")
    assert set(NAMES) <= set(page.locator("td").all_inner_texts())
    sources = [each.get_attribute("src") for each in page.locator("img").all()]
    drawn = {text for each in sources for text in texts(b64decode(each.partition(",")[2]))}
    assert {"features kept", "margin of ig", "tuning trials (optimistic)", "seconds"} <= drawn
    for link in page.locator("a[href^=tables]").all():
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
