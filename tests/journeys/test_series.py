"""Comparing series, from opening the data to taking the answer away."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from resources import FOLDER


def test_an_enzyme_treated_and_untreated_from_file_to_report(user):
    user.open(FOLDER / "examples" / "puromycin-both.csv")  # 1
    assert "2 series, by state" in user.notice
    user.pick_model("michaelis-menten")  # 2 and 3
    assert_allclose(user.coefficients, [212.683743, 0.0641212817], rtol=1e-7)
    user.share(1)  # 4
    assert_allclose(user.coefficients[1], 0.0579718329, rtol=1e-7)
    sentence = "Km does not differ between the series (F = 1.72, p = 0.21)."
    assert user.verdict == sentence
    report = user.export("Report, HTML", "enzyme.html").read_text("utf-8")  # 5 and 6
    assert sentence in report
    assert "untreated − treated" in report


def test_pasted_triplicates_give_one_km(user):
    rows = "S v1 v2 v3|1 1.41 1.69 2.02|2 2.83 2.91 2.55|5 4.59  5.21|"
    rows += "10 7.41 6.93 6.53|20 9.28 8.22 8.83|50 10.35 10.58 10.76"
    user.paste(rows.replace(" ", "\t").replace("|", "\n"))
    user.pick_model("michaelis-menten")
    assert_allclose(user.coefficients, [11.9218703, 6.9379042], rtol=1e-7)
    assert 0 < user.metrics["Lack of fit, p"] < 1
    user.choose(user.window.data.means, "Mean ± SD")
    bars = next(shape for shape in user.canvas.shapes if getattr(shape, "cap", 0))
    assert (bars.y1 - bars.y0)[0] / 2 == pytest.approx(np.std([1.41, 1.69, 2.02], ddof=1))
    assert user.session.fitter.result.count == 17
    user.push("Separate")
    assert len(user.session.split) == 3


def test_ten_runs_side_by_side_give_ten_slopes_in_one_table(user):
    random, columns, slopes = np.random.default_rng(0), {}, []
    for run in range(1, 11):
        t = np.sort(random.uniform(0, 10, 15))
        columns |= {f"t{run}": t, f"d{run}": (run % 4 + run / 10) * t + random.normal(0, 0.2, 15)}
        slopes.append(np.polyfit(t, columns[f"d{run}"], 1)[0])
    user.load(**columns)
    assert_allclose(user.cells("series", 4), slopes)
    table = user.window.drawer.currentWidget().parameters.table
    header = table.horizontalHeader()
    user.click(QPoint(header.sectionViewportPosition(4) + 12, 8), plot=header)
    assert_allclose(user.cells("series", 4), sorted(slopes))
    user.click_cell(table, 9, 0)
    assert_allclose(user.coefficients[1], max(slopes))
    user.push("Copy", user.window.drawer)
    assert_allclose([float(line.split("\t")[4]) for line in QApplication.clipboard().text().splitlines()[1:]], slopes)
