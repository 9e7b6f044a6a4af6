import csv
import json
import runpy
import shlex

import numpy as np
import pytest

from core.command.run import run
from core.document import edits
from core.files.project import Project, open_project, save_project
from core.series.split import Split
from gui.export import export_from_command

LONG = "g,x,y\n" + "".join(
    f"{name},{x},{top * x / (2 + x) + (-1) ** x * 0.05 + 3 * (name == '=b' and x == 5)}\n"
    for name, top in (("a", 10), ("=b", 6))
    for x in range(1, 15)
)


@pytest.fixture
def fit(qapp, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def fit(text, options):
        (tmp_path / "a.csv").write_text(text)
        assert run(["a.csv", *shlex.split(options)], export_from_command) == 0
        return capsys.readouterr().out

    return fit


def rows(name):
    with open(name, encoding="utf-8-sig") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def test_groups_are_pooled_with_a_word_and_rows_keep_their_numbers(fit):
    assert "--group g" in fit(LONG, "--x x --y y")
    answer = json.loads(fit(LONG, "--group g --model michaelis-menten --exclude 16 --points --json"))
    a, b = answer["fits"]
    assert (a["changes"], b["changes"], b["outliers"], b["points"][0]["row"]) == ({}, {"excluded": [16]}, [19], 15)
    assert answer["comparison"]["says"].startswith("The series differ")
    assert answer["differences"][0]["value"] == b["coefficients"][0]["value"] - a["coefficients"][0]["value"]


def test_every_export_carries_the_series(fit, tmp_path):
    endings = "csv", "coefficients.csv", "curve.csv", "series.csv", "py", "html"
    exports = " ".join(f"--export out.{ending}" for ending in endings)
    options = f"--group g --model michaelis-menten --share Km --exclude 19 {exports} --export {{series}}.txt --summary"
    fit(LONG, options)  # the next run takes these files for its own, and replaces them
    summary = list(csv.DictReader(fit(LONG, options).splitlines()))
    assert [row["series"] for row in summary] == ["a", "'=b"]
    assert [row["value[Km]"] for row in (*summary, *rows("out.series.csv"))] == [summary[0]["value[Km]"]] * 4
    points = rows("out.csv")
    assert [row["row"] for row in points] == list(map(str, range(1, 29)))
    assert (points[18]["series"], points[18]["status"]) == ("'=b", "excluded")
    assert {row["series"] for row in rows("out.curve.csv")} == {row["series"] for row in rows("out.coefficients.csv")}
    curves = runpy.run_path("out.py")["curves"]
    np.testing.assert_allclose(curves["=b"](14), float(points[-1]["fitted"]))
    assert "Km does not differ between the series" in (tmp_path / "out.html").read_text("utf-8")
    assert "with Km shared" in (tmp_path / "_b.txt").read_text("utf-8")


def test_an_empty_well_is_reported_and_stops_nothing(fit):
    answer = json.loads(fit("t,A1,A2,A3\n1,1,,2\n2,2,,4.1\n3,3.2,,6\n", "--y A1 --y A2 --y A3 --json"))
    assert [each["series"] for each in answer["fits"]] == ["A1", "A3"]
    assert answer["failures"][0]["series"] == "A2"


def test_a_runs_y_brings_its_x(fit):
    (answer,) = json.loads(fit("t1,y1,t2,y2\n0,1,5,3\n1,2,7,4\n2,3,9,5\n3,4,,\n", "--y y2 --json"))["fits"]
    assert (answer["x"], answer["coefficients"][1]["value"]) == (["t2"], pytest.approx(0.5))


def test_a_project_is_not_replaced_if_one_series_would_lose_its_exclusions(fit, tmp_path):
    fit("t,a,b\n1,1,2\n2,2,4.1\n3,3.2,6\n", "--y a --y b --save work")
    split = Split(open_project(tmp_path / "work.tugfit").document)
    save_project(Project(split.edited(1, edits.exclude(split[1], np.array([0]))).table), tmp_path / "work.tugfit")
    assert run(["a.csv", "--y", "a", "--y", "b", "--save", "work"], export_from_command) == 2
