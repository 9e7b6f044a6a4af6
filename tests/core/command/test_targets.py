"""The command replaces nothing by accident, and can always be run again."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from core.command import run as running
from core.document import edits
from core.files.project import open_project, save_project
from core.records import replace
from gui.export import KINDS, export_from_command
from resources import FOLDER

FIT = [sys.executable, str(FOLDER.parent / "main.py"), "fit"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, last in ("a.csv", 8), ("b.csv", 9), ("c.txt", 10):
        Path(name).write_text(f"x,y\n1,2\n2,4.1\n3,5.9\n4,{last}\n")
    Path("gamma.txt").write_text("1 0\n0 1\n")
    assert fit("a.csv --save a.tugfit") == 0


def fit(arguments):
    return running.run(shlex.split(arguments), export_from_command)


def assert_spared(name, arguments):
    before = Path(name).read_bytes()
    assert fit(arguments) == 2
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("a.tugfit", "*.csv --like a.tugfit --save {name}.tugfit"),
        ("a.tugfit", "a.tugfit --like a.tugfit --save a.tugfit"),
        ("a.tugfit", "a.csv a.tugfit --save {name}"),
        ("b.csv", "a.csv b.csv --export b.csv"),
        ("a.csv", "a.tugfit --export a.csv"),
        ("gamma.txt", "a.csv --ridge 1 --penalty gamma.txt --export gamma.txt"),
    ],
)
def test_an_input_is_never_replaced(name, arguments):
    assert_spared(name, f"{arguments} --overwrite")


def test_nor_is_the_data_of_a_project_that_has_moved():
    Path("moved").mkdir()
    for name in "a.csv", "a.tugfit":
        Path(name).rename(f"moved/{name}")
    assert_spared("moved/a.csv", "moved/a.tugfit --export moved/a.csv --overwrite")
    assert fit("moved/a.csv --save moved/a.tugfit") == 0


def test_nor_is_standard_input():
    with Path("a.csv").open() as data:
        done = subprocess.run([*FIT, "-", "--export", "a.csv", "--overwrite"], stdin=data, capture_output=True)
    assert (done.returncode, b"is the input" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("b.csv", "a.csv --export b.csv"), ("c.txt", "a.csv --export c.txt"), ("a.tugfit", "b.csv --save a.tugfit")],
)
def test_other_data_is_replaced_only_on_demand(name, arguments):
    assert_spared(name, arguments)
    assert fit(f"{arguments} --overwrite") == 0


@pytest.mark.skipif(os.name != "posix", reason="It needs symbolic links.")
@pytest.mark.parametrize("name", ["b.csv", "a.tugfit"])
def test_a_link_is_no_way_round(name):
    for link, option in ("link.py", "--export"), ("link.csv", "--export"), ("link.tugfit", "--save"):
        Path(link).symlink_to(name)
        assert_spared(name, f"c.txt {option} {link}")


def test_work_done_by_hand_is_spared():
    bare = open_project(Path("a.tugfit"))
    document, row = bare.document, np.array([1])
    for worked in (
        replace(bare, document=edits.exclude(document, row)),
        replace(bare, document=edits.set_weights(document, row, np.array([2.0]))),
        replace(bare, document=replace(document, pinned=(document.fit,))),
        replace(bare, view=replace(bare.view, unknowns="3")),
        replace(bare, view=replace(bare.view, wanted_x="3")),
    ):
        save_project(worked, Path("a.tugfit"))
        assert_spared("a.tugfit", "a.csv --save a.tugfit")
        assert fit("a.tugfit --degree 2 --save a.tugfit") == 0
    save_project(replace(bare, document=edits.exclude(document, row, "spilt")), Path("a.tugfit"))
    assert_spared("a.tugfit", "a.csv --exclude 2 --save a.tugfit")


def test_every_export_and_save_can_be_run_again(application):
    outputs = (
        " ".join(f"--export out{ending}" for _, ending in KINDS) + " --save out --exclude 1 --solve-for 5 --dpi 30"
    )
    assert fit(f"a.csv {outputs}") == 0
    with Path("a.csv").open("a") as data:
        data.write("5,10.2\n")
    assert fit(f"a.csv --degree 2 {outputs}") == 0


def test_two_spellings_of_one_target_clash():
    assert fit("a.csv --export out.py --export ../" + Path.cwd().name + "/out.py") == 2


@pytest.mark.parametrize("option", ["", "a.csv --like", "a.csv --penalty", "a.csv --save", "a.csv --export"])
def test_a_name_that_is_too_long_gets_a_plain_message(option, capsys):
    assert fit(f"{option} {'n' * 300}.csv") == 2
    assert "n" * 300 in capsys.readouterr().err


def test_running_out_of_memory_spares_the_rest_of_a_batch(monkeypatch, capsys):
    load = running.load
    monkeypatch.setattr(running, "load", lambda file, how: np.empty(2**58) if file == "a.csv" else load(file, how))
    assert fit("a.csv b.csv") == 2
    output, errors = capsys.readouterr()
    assert "RMSE" in output and "a.csv: There is not enough memory" in errors


def test_a_summary_in_a_file_is_marked_for_excel_once():
    Path("a.csv").write_text("t,ΔT\n1,2\n2,4\n3,7\n", "utf-8")
    for _ in range(2):
        with Path("all.csv").open("ab") as file:
            subprocess.run([*FIT, "a.csv", "--summary"], stdout=file, check=True)
    text = Path("all.csv").read_text("utf-8")
    assert text.startswith("\ufefffile,") and text.count("\ufeff") == 1 and "ΔT" in text
