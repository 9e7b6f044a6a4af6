from html.parser import HTMLParser

import numpy as np
import pytest

from core.analysis.prediction.calibration import detection_limits
from core.analysis.review import review
from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.view import View
from core.export.report import report_html
from core.export.report_points import MOST_LISTED
from core.fitting.pipeline import fit_document
from core.formatting import short, with_error
from tests.core.fitting.support import errors_of

TAGS = {
    "html",
    "head",
    "meta",
    "title",
    "style",
    "body",
    "h1",
    "h2",
    "p",
    "br",
    "img",
    "table",
    "thead",
    "tr",
    "th",
    "td",
}


class Page(HTMLParser):
    def __init__(self, reviewed):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(report_html(reviewed, "data:,figure", view=View(unknowns="0.5")))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data + "|"


def test_changes_stand_beside_the_untouched_result(edited, standards):
    text, untouched = Page(edited).text, fit_document(standards)
    for remark in [
        'excluded: a bubble, "large"',
        "moved from signal = 0.415",
        "added by hand",
        "weight × 3",
        "deleted",
    ]:
        assert remark in text
    assert " ± ".join(with_error(untouched.values[1], errors_of(untouched)[1])) in text
    assert f"RMSE|{short(edited.metrics['rmse'])}|{short(review(untouched).metrics['rmse'])}|" in text
    assert "standards.csv" in text and "Minimises" in text


def test_a_line_has_its_limits(standards):
    result = fit_document(standards)
    text = Page(review(result)).text
    assert f"Detection limit {short(detection_limits(result).detection, 3)} mg/L" in text
    assert "the residual SD" in text and "Untouched" not in text


def test_every_model_has_a_report(result):
    document = edits.exclude(result.document, np.array([0]))
    page = Page(review(fit_document(document)))
    assert "ntouched" in page.text and "nan" not in page.text


def test_names_stay_text(hostile):
    reviewed, name = hostile
    page = Page(reviewed)
    assert page.tags <= TAGS and page.sources == ["data:,figure"]
    assert f"excluded: {' '.join(name.split())}" in page.text


def test_untouched_data_that_cannot_be_fitted_are_explained(standards):
    columns = [Column.of("conc", np.arange(8.0)), standards.columns[1]]
    document = edits.exclude(
        Document.of(columns, standards.fit.with_changes(weighting="1/x")), np.array([0]), "the blank"
    )
    assert "The untouched data cannot be fitted in the same way. 1/x" in Page(review(fit_document(document))).text


def test_points_entered_by_hand_are_not_called_changes():
    text = Page(review(fit_document(edits.add_rows(Document.empty(), 2, {"x": [1, 2], "y": [3, 5]})))).text
    assert "2 points entered by hand" in text and "changed" not in text


def test_very_many_changes_are_counted_by_reason():
    x = np.arange(MOST_LISTED + 100.0)
    document = Document.of([Column.of("x", x), Column.of("y", np.sin(x))], Fit())
    text = Page(review(fit_document(edits.exclude(document, np.arange(MOST_LISTED + 7), "warming up")))).text
    assert text.count("excluded: warming up|") == MOST_LISTED and "7 excluded: warming up." in text


def test_the_values_typed_in_predict_are_reported(standards):
    reviewed = review(fit_document(standards))
    html = report_html(reviewed, "", view=View(unknowns="<river>\t0.31\nwell\t0.77", wanted_x="5"))
    slope, intercept = np.polyfit(*(column.values.array for column in standards.columns), 1)
    unknowns, predictions = html.partition("<h2>Unknowns")[2].partition("<h2>Metrics")[0].split("<h2>Predictions")
    for label, reading in ("&lt;river&gt;", 0.31), ("well", 0.77):
        assert f">{label}<" in unknowns and f">{(reading - intercept) / slope:.2f}<" in unknowns
    assert f">{intercept + 5 * slope:.3f}<" in predictions


@pytest.mark.parametrize(
    ("x", "limited"), [("conc", True), ("conc/1000", True), ("ln(conc)", False), ("1/conc", False)]
)
def test_detection_limits_are_given_only_for_an_amount(standards, x, limited):
    document, name = edits.with_column(standards, x)
    assert ("Detection limit" in Page(review(fit_document(edits.change_fit(document, x=(name,))))).text) == limited
