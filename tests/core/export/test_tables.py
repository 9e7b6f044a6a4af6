import csv
import io

import numpy as np
import pytest

from core.analysis.prediction.intervals import predict
from core.analysis.review import review
from core.arrays import BLOCK
from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.view import View
from core.export.summary import summarise
from core.export.summary_table import summary_csv
from core.export.tables import TABLES, safe_cell, table_parts, table_text
from core.fitting.pipeline import fit_document
from core.progress import Cancelled, watched


def read(text, separator=","):
    header, *rows = csv.reader(io.StringIO(text), delimiter=separator)
    assert len(set(header)) == len(header)
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))


def numbers(cells):
    return [float(cell) if cell else None for cell in cells]


def test_points_declare_every_change(edited):
    table = read(table_text(edited, "points"))
    assert table["row"] == list("123456789")
    assert table["changes"] == ["deleted", "reweighted", "", "moved", "", "excluded", "", "", "added"]
    assert table["status"] == ["deleted", *["included"] * 4, "excluded", *["included"] * 3]
    assert table["reason"][5] == 'a bubble, "large"'
    assert (table["signal"][3], table["measured signal"][3], table["measured signal"][8]) == ("0.4", "0.415", "")
    assert (table["weight_by_hand"][1], table["weight"][5]) == ("3.0", "0.0")


def test_points_are_exact_and_back_calculated(standards):
    reviewed = review(fit_document(standards))
    table, (intercept, slope) = read(table_text(reviewed, "points")), reviewed.result.values
    x, y = (column.values.array for column in standards.columns)
    assert numbers(table["fitted"]) == next(summarise(reviewed, points=True)["points"].blocks())["fitted"].tolist()
    assert numbers(table["back_calculated"]) == pytest.approx((y - intercept) / slope)
    assert numbers(table["percent_error"]) == pytest.approx(100 * ((y - intercept) / slope / x - 1))
    assert table["possible_outlier"] == [""] * 5 + ["yes", "", ""]


def test_a_row_without_a_number_is_skipped_not_zero(standards):
    table = read(
        table_text(review(fit_document(edits.set_values(standards, np.array([2]), {"signal": np.nan}))), "points")
    )
    assert (table["signal"][2], table["residual"][2], table["status"][2]) == ("", "", "skipped")


def test_every_model_gives_its_coefficients_and_curve(result):
    reviewed = review(result)
    coefficients, curve = (read(table_text(reviewed, kind, "\t"), "\t") for kind in ("coefficients", "curve"))
    assert numbers(coefficients["value"])[: len(result.values)] == [
        v if np.isfinite(v) else None for v in result.values
    ]
    x = tuple(np.array(curve[column.title], float) for column in result.inputs)
    assert (x[0][0], x[0][-1]) == (result.spans[0].low, result.spans[0].high)
    found = predict(result, x)
    assert numbers(curve[result.output.title]) == found.y.tolist()
    assert numbers(curve["prediction_95_high"]) == (found.y + found.prediction).tolist()
    assert len(read(table_text(reviewed, "points"))["row"]) == len(result.document)


def test_the_curve_follows_a_log_axis_and_the_slice(fit_of):
    table = read(table_text(review(fit_of(x=("a", "u"))), "curve", view=View(log_x=True, held=(("u", 2.25),))))
    assert set(table["u"]) == {"2.25"}
    assert np.ptp(np.diff(np.log(numbers(table["a"])))) < 1e-12


def test_dates_are_written_beside_the_elapsed_time(fit_of):
    table = read(table_text(review(fit_of(x=("when",))), "points"))
    assert (table["when"][0], table["when"][-1]) == ("2024-03-01 12:30:00", "2024-03-12 18:30:00")
    assert table["when (h)"][-1] == "270.0"


@pytest.mark.parametrize("kind", ["coefficients", "curve"])
def test_other_tables_declare_changes_too(edited, kind):
    assert "1 moved" in read(table_text(edited, kind))["note"][0]


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("kind", TABLES)
def test_names_stay_text(hostile, kind, separator):
    for heading, cells in read(table_text(hostile[0], kind, separator), separator).items():
        for cell in (heading, *cells):
            assert not cell.startswith(("=", "+", "@")) and "\n" not in cell


@pytest.mark.parametrize("text", ["=1+1", "+1", "-a", "@a", " =a", "\t=a", "\r=a"])
def test_what_a_spreadsheet_would_run_is_marked_as_text(text):
    assert safe_cell(text).startswith("'")
    assert safe_cell("a" + text.strip()) == "a" + text.strip()


def test_a_long_table_comes_in_blocks_and_can_be_cancelled():
    x = np.linspace(0, 1, 2 * BLOCK + 5)
    reviewed = review(
        fit_document(Document.of([Column.of("row", x), Column.of("weight", x * x)], Fit(("row",), "weight")))
    )
    progress = []
    with watched(progress.append):
        parts = list(table_parts(reviewed, "points"))
    assert len(parts) == 3 and progress == sorted(progress)
    table = read("".join(parts))
    assert numbers(table["row (data)"]) == x.tolist() and set(table["weight"]) == {"1.0"}

    def cancel(_):
        raise Cancelled

    with watched(cancel), pytest.raises(Cancelled):
        table_text(reviewed, "points")


def test_a_summary_has_a_row_for_each_file(standards):
    reviews = [review(fit_document(edits.change_fit(standards, degree=degree))) for degree in (1, 2)]
    entries = [summarise(reviewed, [[2.0]], [0.5]) for reviewed in reviews]
    table = read(summary_csv([{"file": "=bad.csv", "error": "No numbers, at all."}, *entries]))
    assert table["file"] == ["'=bad.csv", "standards.csv", "standards.csv"]
    assert table["error"] == ["No numbers, at all.", "", ""] and list(table)[-1] == "error"
    assert numbers(table["value[x^2]"]) == [None, None, reviews[1].result.values[2]]
    assert numbers(table["r2"])[1:] == [reviewed.metrics["r2"] for reviewed in reviews]
    assert numbers(table["x[y=0.5]"])[1] == entries[0]["solutions"][0]["x"][0]
    assert numbers(table["y[x=2]"])[2] == entries[1]["predictions"][0]["y"]
    assert numbers(table["detection_limit"]) == [None, entries[0]["limits"]["detection"], None]
