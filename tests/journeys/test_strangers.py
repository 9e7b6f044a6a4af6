"""Jobs as a newcomer does them, on files as labs save them, checked against SciPy and NumPy."""

import re
from datetime import datetime, timedelta
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats


def least_squares(residuals, start):
    """The values, their standard errors and the SSE."""
    found = optimize.least_squares(residuals, start, jac="3-point", x_scale="jac", xtol=1e-14, ftol=1e-14, gtol=1e-14)
    sse, (count, size) = 2 * found.cost, found.jac.shape
    return found.x, np.sqrt(np.diag(np.linalg.inv(found.jac.T @ found.jac)) * sse / (count - size)), sse


def test_a_student_hands_in_the_time_constant_of_a_logged_cooling_curve(user):
    seconds = np.arange(0, 1500, 4.0)
    excess = 58 * (1 - np.exp(-np.minimum(seconds, 120) / 30)) * np.exp(-np.maximum(seconds - 120, 0) / 310)
    celsius = np.round(21.5 + excess + np.random.default_rng(3).normal(0, 0.12, len(seconds)), 1)
    clock = (datetime(2026, 11, 3, 14, 5) + timedelta(seconds=each) for each in seconds)
    rows = [f"{row + 1},{at:%H:%M:%S},{celsius[row]}" for row, at in enumerate(clock)]
    head = ["Logger:,TC-08 A0061/117", "Started:,2026-11-03 14:05:00", "Interval:,4 s", "", "Sample,Time,Ch1 (°C)"]
    (user.folder / "cooling.csv").write_bytes("\r\n".join(head + rows).encode("cp1252"))

    user.open(user.folder / "cooling.csv")
    user.push("Range")
    user.drag(user.pixel(0, 50), user.pixel(2.5, 50))
    user.snatch_model("exponential")
    user.axis_title(vertical=True)
    user.answer("Temperature")
    user.axis_title(vertical=False)
    user.answer("Time of day")
    user.right_click(user.window.results.coefficients, 1, "Copy")

    minutes = seconds / 60
    t, y = (each[minutes >= user.session.document.fit.x_range[0]] for each in (minutes, celsius))
    assert 2.4 < t[0] < 2.6
    (_, tau, _), (_, error, _), _ = least_squares(lambda p: p[0] * np.exp(-t / p[1]) + p[2] - y, (80, 5, 20))
    assert user.coefficients[1] == pytest.approx(tau) == pytest.approx(310 / 60, abs=3 * error)
    assert user.copied == [[f"tau = {tau:.4f} ± {error:.4f} min"]]
    report = user.export("Report, HTML", "cooling.html").read_text("utf-8")
    assert user.copied[0][0] in report and "Temperature (°C) against Time of day" in report


def test_a_pharmacologist_compares_two_ec50s_and_exports_a_journal_figure(user):
    dose = np.array([0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000.0])[:, None]

    def curve(bottom, top, ec50, hill):
        return bottom + (top - bottom) * dose**hill / (dose**hill + ec50**hill)

    random = np.random.default_rng(3)
    control, treated = (np.round(curve(4, 98, ec50, 1.1) + random.normal(0, 3, (10, 3)), 1) for ec50 in (40, 160))
    rows = ("\t".join(f"{cell:g}" for cell in row) for row in np.hstack([dose, control, treated]))
    user.paste("\n".join(["Dose (nM)\tControl\t\t\tTreated\t\t", *rows]))  # as merged cells are copied
    assert user.canvas.horizontal.log and user.canvas.vertical.title == "Control, Treated"
    assert any(getattr(shape, "text", "").startswith("6 points at or below 0") for shape in user.canvas.shapes)
    user.snatch_model("dose-response")
    comparison = user.window.results.comparison
    assert comparison.advice.text().startswith("Tick Share") and "Lack of fit, p" in user.metrics
    user.share(2)

    def residuals(first, second):
        return np.ravel([curve(*first) - control, curve(*second) - treated])

    values, _, apart = least_squares(lambda p: residuals(p[:4], p[4:]), [4, 98, 40, 1, 4, 98, 160, 1])
    *_, shared = least_squares(lambda p: residuals(p[:4], (*p[4:6], p[2], p[6])), [4, 98, 80, 1, 4, 98, 1])
    f = (shared - apart) / (apart / 52)
    assert stats.f.sf(f, 1, 52) < 1e-4
    assert user.verdict == f"EC50 differs between the series (F = {f:.3g}, p < 0.0001)."
    assert "Lack of fit, p" not in user.metrics  # that of the separate fit would flatter this curve
    user.push("Fit them apart")
    assert_allclose(user.coefficients, values[:4], rtol=1e-6)
    user.push("All ▸")
    assert_allclose(user.cells("series", 6), values[[2, 6]], rtol=1e-6)

    user.choose(user.window.data.means, "Mean ± SD")
    user.axis_title(vertical=True)
    user.answer("Response", "%")
    user.push("Export")
    user.push("Journal")
    figure = ElementTree.parse(user.export("Figure, SVG", "figure.svg")).getroot()
    assert float(figure.get("width").removesuffix("mm")) == pytest.approx(85, abs=0.2)
    assert {"Control", "Treated", "Dose (nM)", "Response (%)", "1000"} <= set(map(str.strip, figure.itertext()))


def test_a_spectroscopist_separates_two_peaks_on_a_slope_and_copies_their_areas(user):
    x = np.arange(1800, 1560, -1.0)

    def spectrum(p):
        peaks = (a / s / np.sqrt(2 * np.pi) * np.exp(-0.5 * ((x - c) / s) ** 2) for a, c, s in (p[2:5], p[5:]))
        return p[0] + p[1] * (x - 1560) + sum(peaks)

    truth = np.array([0.08, 0.0005, 9.7, 1655, 11, 19.8, 1682, 12.7])
    y = np.round(spectrum(truth) + np.random.default_rng(3).normal(0, 0.004, len(x)), 6)
    head = "TITLE\tfilm 3\nDATA TYPE\tINFRARED SPECTRUM\nXUNITS\t1/CM\nYUNITS\tABSORBANCE\nNPOINTS\t240\nXYDATA\n"
    (user.folder / "film.txt").write_text(head + "".join(f"{a:.4f}\t{b:.6f}\n" for a, b in zip(x, y, strict=True)))

    user.open(user.folder / "film.txt")
    user.pick_model("peaks")
    apart = [shape for shape in user.canvas.shapes if getattr(shape, "color", "").startswith("pin")]
    assert [shape.x[np.argmax(shape.y - apart[0].y)] for shape in apart[1:]] == pytest.approx([1655, 1682], abs=1.5)
    user.push("Copy", user.window.results.derived)

    values, errors, _ = least_squares(lambda p: spectrum(p) - y, truth)
    assert [row[0] for row in user.copied] == ["area1", "area2"]
    copied = np.array([row[1:3] for row in user.copied], float)
    assert_allclose(copied, np.transpose([values, errors])[[2, 5]], rtol=1e-5)
    assert np.all(np.abs(copied[:, 0] - truth[[2, 5]]) < 3 * copied[:, 1])
    user.right_click(user.window.results.derived.table, 1, "Copy")
    assert user.copied == [[f"area2 = {values[5]:.2f} ± {errors[5]:.2f}"]]


def test_a_chemist_takes_the_offered_weights_and_reports_the_unknowns(user):
    random, conc = np.random.default_rng(3), np.repeat([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000.0], 3)

    def measured(amounts):
        return np.round((35 + 1520 * amounts) * (1 + random.normal(0, 0.03, amounts.shape)))

    area, amounts = measured(conc), np.array([3.3, 58, 860, 0.01])
    rows = (f"STD-{row + 1},{x:g},{random.normal(3.42, 0.01):.3f},{area[row]:.0f}\r\n" for row, x in enumerate(conc))
    text = "Sample Name,Conc (ng/mL),RT (min),Peak Area\r\n" + "".join(rows)
    (user.folder / "standards.csv").write_bytes(text.encode("utf-8-sig"))

    user.open(user.folder / "standards.csv")
    user.push("Peak Area")
    assert not len(user.session.fitter.flagged)
    user.push("Weight by scatter")
    assert user.window.results.outliers.text().startswith("No outliers found")
    sigma = user.session.fitter.result.sample.w**-0.5
    assert_allclose(np.log2(sigma / (0.03 * (35 + 1520 * conc))), 0, atol=1)  # within twice the true noise
    slope, intercept = np.polyfit(conc, area, 1, w=1 / sigma)
    assert_allclose(user.coefficients, (intercept, slope))
    assert np.all(np.abs(user.coefficients - (35, 1520)) < 2 * np.array(user.cells("coefficients", 2)))

    page, readings = user.page("Predict"), measured(np.repeat(amounts, 3)).reshape(4, 3)
    user.push("x from y")
    labels, ends = ["Plasma 1", "Plasma 2", "Plasma 3", "Blank"], ["", "", "\tx5", ""]
    lines = zip(labels, readings, ends, strict=True)
    user.paste("\n".join("\t".join([label, *map(str, row)]) + end for label, row, end in lines))
    user.push("Average replicates")
    assert page.warning.text().startswith("Blank: below the detection limit.")
    user.push("Copy table")
    assert [row[0] for row in user.copied[1:]] == labels
    x, error, low, high = np.array([row[2:6] for row in user.copied[1:4]], float).T
    assert_allclose(x, (readings[:3].mean(axis=1) - intercept) / slope * [1, 1, 5])
    assert_allclose(error / x, 0.03 / np.sqrt(3), rtol=0.4)
    assert np.all((low < amounts[:3] * [1, 1, 5]) & (amounts[:3] * [1, 1, 5] < high))
    report = user.export("Report, HTML", "unknowns.html").read_text("utf-8")
    assert re.search(rf"Plasma 2.*?{x[1]:.1f}.*?Blank.*?below the detection limit", report, re.DOTALL)
