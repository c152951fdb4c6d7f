import pandas as pd
import pytest

from fslab.errors import InputError
from fslab.pages.drawing import MARK, Figure
from fslab.pages.folder import Folder
from fslab.report.build import MARKS, report_files
from tests.report.runs import report, run


def files(number):
    return {
        "index.html": f"{MARK} {number}".encode(),
        "nesting.png": Figure(lambda axes: axes.axis("off"), "", (number, 1)).saved("png"),
        "tables/answers.csv": pd.DataFrame({"x": [number]}),
    }


def test_a_report_replaces_an_earlier_one(tmp_path):
    for number in (1, 2):
        Folder(tmp_path, MARKS).write(files(number))
    assert (tmp_path / "tables/answers.csv").read_text().split() == ["x", "2"]


@pytest.mark.parametrize("name", ["index.html", "nesting.png", "tables/answers.csv"])
def test_another_file_is_kept_unless_forced(tmp_path, name):
    Folder(tmp_path, MARKS).write(files(1))
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(InputError, match="--force"):
        Folder(tmp_path, MARKS).write(files(2))
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
    Folder(tmp_path, MARKS, force=True).write(files(2))
    assert (tmp_path / name).read_bytes() != b"mine"


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write"):
        Folder(tmp_path / "file", MARKS).write(files(1))


def test_experiments_get_safe_and_different_file_names():
    names = ["../a", "__/a", "../A"]
    made = report_files([report([run()], name) for name in names])
    tables = {name.lower() for name in made if "results" in name}
    assert len(tables) == 3
    assert all(name.count("/") == 1 and ".." not in name for name in tables)
