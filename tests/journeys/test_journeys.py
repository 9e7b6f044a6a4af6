"""Whole jobs through the real window, checked against independent fits."""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication
from scipy.optimize import curve_fit

from tests.user import SHIFT


def polyfit(x, y, degree, weights=None):
    return np.polyfit(x, y, degree, w=None if weights is None else np.sqrt(weights))[::-1]


def test_add_drag_weight_exclude_and_undo(user):
    pixels = [user.pixel(x, y) for x, y in [(1, 2), (2.5, 1.5), (4, 3), (5.5, 3.5), (7, 6), (9, 8.5)]]
    for pixel in pixels:
        user.click(pixel)
    user.set("degree", 2)
    x, y = np.transpose([user.place(pixel) for pixel in pixels])
    weights, fits = np.ones(6), [polyfit(x, y, 2)]

    user.drag(pixels[2], pixels[2] + QPoint(20, -90))
    x[2], y[2] = user.place(pixels[2] + QPoint(20, -90))
    fits.append(polyfit(x, y, 2))
    np.testing.assert_allclose(user.coefficients, fits[-1])

    user.wheel(pixels[2] + QPoint(20, -90), 4)
    weights[2] = 4
    fits.append(polyfit(x, y, 2, weights))
    np.testing.assert_allclose(user.coefficients, fits[-1])

    user.click(pixels[0])
    user.keys("X")
    np.testing.assert_allclose(user.coefficients, polyfit(x[1:], y[1:], 2, weights[1:]))

    for name in ("exclude point", "weight point", "move point"):
        assert user.undo_name == f"Undo {name}"
        user.keys("Ctrl+Z")
        np.testing.assert_allclose(user.coefficients, fits.pop())
    user.keys("Ctrl+Shift+Z")
    np.testing.assert_allclose(user.coefficients, polyfit(x, y, 2))


def test_a_student_hands_in_a_pendulum_report(user):
    length = np.array([0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])
    period = np.array([0.90, 1.09, 1.27, 1.42, 1.75, 1.68, 1.80, 1.90])
    rows = "".join(f"{a:.2f}\t{b:.2f}\t0.02\n" for a, b in zip(length, period, strict=True))
    user.paste("L (m)\tT (s)\tdT (s)\n" + rows.replace(".", ","))
    user.choose(user.window.data.weighting, "Known σ")
    user.choose(user.window.data.y_column, "Formula…")
    user.answer("T^3 +")
    assert user.dialog() is not None
    user.answer("T^2")
    assert user.session.fitter.flagged.tolist() == [4]
    user.click(user.point(4))
    user.keys("Shift+X")
    user.answer("miscounted swings")

    kept = np.arange(8) != 4
    expected = polyfit(length[kept], period[kept] ** 2, 1, (2 * period[kept] * 0.02) ** -2)
    np.testing.assert_allclose(user.coefficients, expected)
    assert 4 * np.pi**2 / user.coefficients[1] == pytest.approx(9.81, abs=0.15)
    report = user.export("Report, PDF", "pendulum.report.pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", report)) == 1
    assert "miscounted swings" in user.export("Report, HTML", "pendulum.html").read_text("utf-8")


def test_a_chemist_compares_weightings_and_reads_off_unknowns(user):
    amount = np.array([1, 2, 5, 10, 50, 100, 500, 1000.0])
    area = np.array([10.2, 19.7, 50.9, 99, 507, 985, 5110, 9750])
    user.load(amount=amount, area=area)
    page, worst = user.page("Predict"), {}
    user.push("Standards")
    for weighting in ("Equal", "1/x", "1/x²"):
        user.choose(user.window.data.weighting, weighting)
        worst[weighting] = np.abs(user.cells(page.table, 4)).max()
    assert worst["1/x²"] < 3 < 100 < worst["Equal"]
    assert "Detection limit" in page.remark.text()

    unknowns = np.geomspace(15, 9000, 40)
    user.push("x from y")
    user.paste("\n".join(map(str, unknowns.tolist())))
    user.push("Copy table")
    table = np.array([line.split("\t")[:5] for line in QApplication.clipboard().text().splitlines()[1:]], float)
    intercept, slope = polyfit(amount, area, 1, amount**-2.0)
    np.testing.assert_allclose(table[:, 1], (unknowns - intercept) / slope)
    assert np.all((table[:, 3] < table[:, 1]) & (table[:, 1] < table[:, 4]) & (table[:, 2] < 0.04 * table[:, 1]))


def test_an_engineer_drops_the_warm_up_and_exports_c(user):
    u = np.linspace(-1, 1, 20_000)
    level = 20 + 2 * u - 3 * u**3 - 8 * np.exp(-(u + 1) * 80) + np.random.default_rng(1).normal(0, 0.1, len(u))
    start = datetime(2024, 3, 1, 8)
    lines = (f"{start + timedelta(seconds=3 * row)},{value:.4f}\n" for row, value in enumerate(level))
    (user.folder / "log.csv").write_text("time,level (V)\n" + "".join(lines))
    user.open(user.folder / "log.csv")
    time = user.values("time")

    user.drag(QPoint(70, 10), QPoint(user.pixel(time[2000], 0).x(), user.canvas.height() - 42), SHIFT)
    user.keys("X", "Esc")
    kept = user.session.document.status.array == 0
    assert 1950 < np.count_nonzero(~kept) < 2050
    page = user.page("Compare")
    user.push("Suggest a model")
    user.click_cell(page.suggested.table, 0, 0)
    np.testing.assert_allclose(user.coefficients, polyfit(time[kept], user.values("level")[kept], 3), rtol=1e-8)
    code = user.export("Equation, C", "level.c").read_text("utf-8")
    assert "2024-03-01" in code
    assert "excluded" in code


def test_a_teacher_overfits_tames_and_robustifies(user):
    user.example("Ten points")
    slider = user.window.model.settings["degree"].slider
    slider.setFocus()
    user.keys("Left", "Left", "Left")
    for degree in range(9):
        np.testing.assert_allclose(user.coefficients, polyfit(user.values("x"), user.values("y"), degree))
        user.keys("Right")
    assert "passes through every point" in user.notice

    user.set("ridge", 0.01)
    assert user.metrics["Effective parameters"] < 7
    user.push("Bayesian")
    assert "Log evidence" in user.metrics
    end = (np.array([2.51]),)
    before = user.session.fitter.result.predict(end)
    user.drag(user.point(9), user.pixel(2.51, 0))
    assert user.session.fitter.result.predict(end) < before - 1

    user.push("Bayesian")
    user.set("degree", 2)
    user.push("Robust")
    result = user.session.fitter.result
    assert result.predict(end) > result.ordinary.predict(end) + 2


def test_a_time_constant_over_part_of_a_record_takes_five_actions(user):
    t = np.linspace(0, 60, 200)
    volts = np.where(t < 10, 5, 1 + 4 * np.exp(-(t - 10) / 8)) + np.random.default_rng(0).normal(0, 0.02, 200)
    user.open(user.write("discharge.csv", **{"t (s)": t, "U (V)": volts}))
    user.push(user.open_gallery().cards["exponential"])  # two clicks
    user.push("Range")
    user.drag(user.pixel(0, 2), user.pixel(11, 2))

    inside = t >= user.session.document.fit.x_range[0]
    values, covariance = curve_fit(lambda t, a, tau, c: a * np.exp(-t / tau) + c, t[inside], volts[inside], (14, 8, 1))
    assert (user.cells("coefficients", 0)[1], user.cells("coefficients", 3)[1]) == ("tau", "s")
    assert user.coefficients[1] == pytest.approx(values[1]) == pytest.approx(8, rel=0.02)
    assert user.cells("coefficients", 2)[1] == pytest.approx(covariance[1, 1] ** 0.5, rel=1e-4)


def test_a_project_of_the_first_release_opens_whole_and_is_saved_whole(user):
    folder = Path(__file__).parents[1] / "data" / "projects"
    curves = json.loads((folder / "version-1-models.json").read_text())
    user.open(folder / "version-1-models.tugfit")
    for _ in "as released", "as saved again":
        fitter = user.session.fitter
        shown = fitter.result, *(fitter.pins.results[fit] for fit in user.session.table.pinned)
        np.testing.assert_allclose([each.predict((np.array(curves["x"]),)) for each in shown], curves["y"], rtol=1e-6)
        assert not user.dialog() and not user.window.isWindowModified()
        saved = user.save()
        user.keys("Ctrl+N")
        user.open(saved)
