import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

from core.arrays import BLOCK
from core.command.run import run
from core.errors import Refusal
from resources import FOLDER

DATA = "t,counts,sigma\n1,60.1,2\n2,37.2,2\n3,22.0,1\n4,13.9,1\n5,8.1,0.5\n6,,0.5\n7,3.1,0.2\n8,1.8,0.2\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `tugfit fit` beside data.csv, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text(DATA)

    def command(arguments):
        try:
            status = run(shlex.split(arguments), export=None)
        except Refusal as refusal:
            return 2, "", str(refusal)
        return status, *capsys.readouterr()

    return command


def fits(command, arguments):
    status, output, errors = command(f"{arguments} --json")
    assert (status, errors) == (0, "")
    return json.loads(output)["fits"]


def test_json(command):
    (fit,) = fits(command, "data.csv --degree 2 --exclude 1,7-8 --at -1e-1 --solve-for 20 --points")
    wanted = np.polyfit([2, 3, 4, 5], [37.2, 22, 13.9, 8.1], 2)
    assert [c["value"] for c in fit["coefficients"]] == pytest.approx(wanted[::-1])
    assert (fit["x"], fit["y"], fit["n"], fit["skipped"]) == (["t"], "counts", 4, [6])
    assert fit["predictions"][0]["y"] == pytest.approx(np.polyval(wanted, -0.1))
    assert np.polyval(wanted, fit["solutions"][0]["x"]) == pytest.approx([20])
    assert [point["row"] for point in fit["points"] if not point["included"]] == [1, 7, 8]


def test_sigma_is_carried_through_a_formula(command):
    t, counts, sigma = np.delete(np.genfromtxt(DATA.splitlines()[1:], delimiter=","), 5, axis=0).T
    values, covariance = np.polyfit(t, np.log(counts), 1, w=counts / sigma, cov="unscaled")
    slope = fits(command, "data.csv --y 'ln(counts)' --sigma SIGMA")[0]["coefficients"][1]
    assert (slope["value"], slope["se"]) == pytest.approx((values[0], covariance[0, 0] ** 0.5))


def test_a_project_gives_the_same_fit_and_options_override_it(command):
    first = fits(command, "data.csv --model rbf --sigma 3 --exclude 2 --save saved")[0]
    assert fits(command, "saved.tugfit")[0]["coefficients"] == first["coefficients"]
    assert fits(command, "saved.tugfit --degree 2")[0]["model"]["kind"] == "polynomial"


@pytest.mark.parametrize(
    "arguments",
    ["", "--model fourier --harmonics 1 --period 20", "--model rbf --bayes", "--robust --sigma 3", "--degree 9",
     "--terms 'exp(-x/2)' --no-intercept", "--x 1 --y 2 --y 3", "--weighting 1/y2"],
)  # fmt: skip
def test_the_table_is_readable(command, arguments):
    status, output, _ = command(f"data.csv {arguments} --at 2 --solve-for 10 --points")
    assert status == 0 and "RMSE" in output
    assert not {"nan", "inf", "None"} & set(output.split())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--y volts", "volts"), ("--x 9", "column 9"), ("--degree -1", "degree"), ("--degree two", "two"),
        ("--ridge -1", "ridge"), ("--period nan", "nan"), ("--centers 0", "centres"), ("--exclude 99", "row 99"),
        ("--exclude a", "3,7-9"), ("--exclude 1-8", "no points"), ("--at 1,2", "one value"), ("--at soon", "soon"),
        ("--terms 'ln(x-3)'", "row 1"), ("--penalty none.csv", "none.csv"), ("--weight t-3", "row 1"),
        ("--weight 3 --sigma 3", "not allowed"), ("--degree 0 --no-intercept", "no terms"), ("--bogus", "bogus"),
        ("--x 1 --x 3 --solve-for 1", "one input"), ("--x 1 --x 3 --degree 50", "1,326"),
    ],
)  # fmt: skip
def test_a_refusal_names_its_cause(command, arguments, cause):
    status, output, errors = command(f"data.csv {arguments} --json")
    assert (status, output) == (2, "")
    assert cause in errors


def test_a_bad_file_does_not_stop_the_rest(command):
    status, output, errors = command("missing.csv data.csv --json")
    assert (status, len(json.loads(output)["fits"])) == (2, 1)
    assert "missing.csv" in errors
    assert len(command("missing.csv data.csv --summary")[1].splitlines()) == 3


def test_the_process_reads_standard_input_without_qt():
    arguments = [sys.executable, "-X", "importtime", FOLDER.parent / "main.py", "fit", "-", "--json"]
    done = subprocess.run(arguments, input=DATA, capture_output=True, encoding="utf-8", check=True)
    assert json.loads(done.stdout)["fits"][0]["n"] == 7
    assert "PySide6" not in done.stderr


LONG = 2 * BLOCK + 5  # rows


@pytest.fixture
def long_file(command, tmp_path):
    x = np.linspace(-3, 3, LONG)
    y = x + np.random.default_rng(0).normal(size=LONG)
    np.savetxt(tmp_path / "long.csv", np.c_[x, y], delimiter=",", header='x,"""points"": null"', comments="")
    return x, y, np.polyval(np.polyfit(x[1:], y[1:], 1), x)


def test_json_holds_every_point_of_every_file(command, long_file):
    _, output, _ = command("long.csv long.csv --degree 1 --exclude 1 --points --json")
    for fit in json.loads(output)["fits"]:
        assert fit["y"] == '"points": null'
        assert [point["row"] for point in fit["points"]] == list(range(1, LONG + 1))
        assert [point["fitted"] for point in fit["points"]] == pytest.approx(long_file[2], abs=1e-12)
        assert fit["points"][0]["leverage"] in (0, None)


def test_the_table_holds_every_point_in_aligned_columns(command, long_file):
    _, output, _ = command("long.csv --degree 1 --exclude 1 --points")
    header, first, *lines = next(part for part in output.split("\n\n") if part.startswith("row")).splitlines()
    assert first.endswith("excluded")
    assert {len(line) for line in lines} == {len(header)}
    table = np.loadtxt([line.replace("−", "-") for line in lines])
    assert table[:, 1:4] == pytest.approx(np.transpose(long_file)[1:], rel=1e-5)
