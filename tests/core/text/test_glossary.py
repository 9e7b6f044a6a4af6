import pytest

from core.analysis.review import review
from core.command.printing import readable
from core.export.report import report_html
from core.export.summary import summarise
from core.text.glossary import metric_text
from tests.core.fitting.support import fitted


@pytest.mark.parametrize(
    ("value", "text"), [(1.0, "1"), (0.87654, "0.8765"), (0.999987, "0.999987"), (1 - 3e-13, "0.9999999999997")]
)
def test_only_an_exact_fit_has_an_r_squared_of_1(value, text):
    assert metric_text("r2", value) == text


def test_the_command_and_the_report_round_r_squared_alike():
    reviewed = review(fitted([1, 2, 3, 4, 5], [1, 2.0001, 3, 3.9999, 5]))
    text = metric_text("r2", reviewed.metrics["r2"])
    assert text.startswith("0.99999999")
    assert text in "".join(readable(reviewed.result, summarise(reviewed)))
    assert text in report_html(reviewed, "")
