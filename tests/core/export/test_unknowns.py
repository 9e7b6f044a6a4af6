import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from core.analysis.review import review
from core.command.run import run
from core.document import edits
from core.document.view import View
from core.errors import Refusal
from core.export.readings import unknowns_remark, unknowns_warning, x_from_y, y_from_x
from core.export.report import report_html
from core.files.typed_values import unknowns_to_mark
from core.fitting.pipeline import fit_document
from core.scene.projection import Projection
from core.scene.shapes import Frame, Marks
from core.scene.unknowns import unknown_shapes
from tests.core.fitting.support import fitted

X = np.array([1.0, 2, 4, 6, 8, 10, 12])
Y = np.array([2.6, 5.0, 9.0, 12.6, 17.3, 21.0, 24.7])


def solved(result, text, **view):
    return x_from_y(result, View(unknowns=text, **{"average_unknowns": True} | view))


@pytest.mark.parametrize("m", [1, 2, 5])
@pytest.mark.parametrize(("weighting", "power"), [("equal", 0), ("1/x", 1), ("1/x2", 2)])
def test_replicates_follow_the_textbook_formula(weighting, power, m):
    w = X**-power
    b, a = np.polyfit(X, Y, 1, w=np.sqrt(w))
    s, middle = np.sqrt(np.sum(w * (Y - a - b * X) ** 2) / 5), np.average(X, weights=w)

    def spread(x):
        return s * np.sqrt(x**power / m + 1 / w.sum() + (x - middle) ** 2 / np.sum(w * (X - middle) ** 2))

    readings = 13.5 + 0.2 * (np.arange(m) - (m - 1) / 2)
    (row,) = solved(fitted(X, Y, weighting=weighting, errors="textbook"), "S1 " + " ".join(map(str, readings)))
    x, ends = (13.5 - a) / b, np.array(row.interval)
    assert row.replicates == m
    assert_allclose([row.x, row.error], [x, spread(x) / b])
    assert_allclose(np.abs(a + b * ends - 13.5), stats.t.ppf(0.975, 5) * spread(ends))


def test_under_uneven_noise_only_the_local_scatter_is_divided():
    x = np.linspace(1, 100, 300)
    result = fitted(x, 2 * x * (1 + np.random.default_rng(2).normal(0, 0.05, 300)))
    assert result.allowed_for.uneven
    for y in 20.0, 180.0:
        one, four = (solved(result, " ".join([str(y)] * m))[0] for m in (1, 4))
        curve = result.curve.error_at((np.array([one.x]),))[0] / result.values[-1]
        assert four.error**2 - curve**2 == pytest.approx((one.error**2 - curve**2) / 4)
        assert four.error == pytest.approx(0.05 * y / 2 / 2, rel=0.25)


def test_under_correlated_noise_replicates_do_not_narrow_the_interval():
    x, noise = np.arange(400.0), np.random.default_rng(1).normal(0, 1, 419)
    result = fitted(x, x + np.convolve(noise, np.ones(20), "valid"))
    one, three = solved(result, "A 200.0\nB 199.0 200.0 201.0")
    assert three.interval == one.interval and "correlated" in unknowns_remark(result, [three])


def test_readings_stay_apart_unless_averaged():
    result, text = fitted(X, Y), "A 9.1 9.3\n7.5 7.7\n8.5\nA 9.5\nx10 4.5\nB 5.5 oops"
    apart = solved(result, text, average_unknowns=False)
    assert [row.text for row in apart] == ["9.1", "9.3", "7.5", "7.7", "8.5", "9.5", "4.5", "5.5", "oops"]
    assert {(row.replicates, row.dilution) for row in apart} == {(1, 1)}
    together = [(row.label, row.replicates) for row in solved(result, text)]
    assert together == [("A", 3), ("", 2), ("", 1), ("x10", 1), ("B", 1), ("B", 1)]


@pytest.mark.parametrize("line", ["S 9.5 x10", "S\t9,5\t×10", "S;9.5;*1e1", "S, 9.5, X 10", "S 9.5"])
def test_a_dilution_scales_the_result(line):
    plain = solved(fitted(X, Y), "S 9.5")[0]
    (row,) = solved(fitted(X, Y), line, dilution=10 if line == "S 9.5" else 3)
    assert_allclose([row.x, row.error, *row.interval], 10 * np.array([plain.x, plain.error, *plain.interval]))


def test_a_logarithm_takes_no_dilution(standards):
    document, x = edits.with_column(standards, "ln(conc)")
    with pytest.raises(Refusal, match="not a plain amount"):
        solved(fit_document(edits.change_fit(document, x=(x,))), "0.5 x10")


@pytest.mark.parametrize("sign", [1, -1])
def test_limits_are_judged_before_the_dilution(sign):
    b, a = np.polyfit(X, Y, 1)
    unit = np.sqrt(np.sum((Y - a - b * X) ** 2) / 5)
    text = "\n".join(f"S{n} {sign * (a + k * unit):.6f} x100" for n, k in enumerate([-500, 3.2, 3.4, 9.9, 10.1]))
    rows = solved(fitted(X, sign * Y), text)
    assert [row.flag for row in rows] == [*["below the detection limit"] * 2, *["below the quantitation limit"] * 2, ""]
    assert unknowns_warning(rows).startswith("S0 and S1: below the detection limit.")
    assert not solved(fitted(X - 6, Y), "5.0")[0].flag


def test_the_marks_lie_where_the_table_says():
    result, view = fitted(X, (X - 5) ** 2 + Y / 9, degree=2), View(unknowns="A 9.5 x10\nB 30.5\nC 58.5\nD 900.5")
    frame, unknowns = Frame(0, 0, 600, 400, (0, 14), (0, 70)), unknowns_to_mark(view, result.output)
    shapes = unknown_shapes(Projection(result.document, view, result), frame, unknowns, True)
    (marks,) = (shape for shape in shapes if isinstance(shape, Marks))
    wanted = [row.x / row.dilution for row in x_from_y(result, view) if np.isfinite(row.x)]
    assert len(wanted) == 4
    assert_allclose(marks.x, wanted, atol=1e-3)


def test_the_report_and_the_command_give_the_same(tmp_path, capsys):
    lines = ["<S1> 13.4 13.6 x10", "S2 0.9"]
    view = View(unknowns="\n".join(lines), average_unknowns=True)
    page = report_html(review(fitted(X, Y)), "", view=view)
    assert all(text in page for text in ("&lt;S1&gt;", "13.4; 13.6", "×10", "below the detection limit"))
    np.savetxt(tmp_path / "a.csv", np.transpose([X, Y]), delimiter=",")
    arguments = [str(tmp_path / "a.csv"), "--unknown", lines[0], "--unknown", lines[1]]
    assert run([*arguments, "--json"], None) == 0
    found = json.loads(capsys.readouterr().out)["fits"][0]["unknowns"]
    assert [each["se"] for each in found] == pytest.approx([row.error for row in x_from_y(fitted(X, Y), view)])
    for form in [], ["--summary"]:
        assert run([*arguments, *form], None) == 0
        assert "below the detection limit" in capsys.readouterr().out


def test_an_x_at_which_the_curve_overflows_gives_no_number(fit_of):
    (row,) = y_from_x(fit_of(degree=2), "1e300")
    assert not np.isfinite([row.y, *row.confidence, *row.prediction]).any()
