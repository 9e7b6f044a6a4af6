import pytest

from core.scene.shapes import Label, Marks


def test_unknowns_are_averaged_diluted_marked_flagged_and_saved(line):
    page = line.page("Predict")
    line.push("x from y")
    line.paste("S1 6.1 6.3\nS2 2.6 x5\n")
    assert line.cells(page.table, 0) == ["S1", "S1", "S2"]
    line.push("Average replicates")
    line.type(page.dilution, "0")
    assert line.session.view.dilution == 1
    line.type(page.dilution, "10")
    intercept, slope = line.coefficients
    measured = [(6.2 - intercept) / slope, (2.6 - intercept) / slope]
    assert line.cells(page.table, 2) == pytest.approx([10 * measured[0], 5 * measured[1]])
    assert page.warning.isVisible() and "S2: below the detection limit." in page.warning.text()
    (marks,) = (shape for shape in line.canvas.shapes if isinstance(shape, Marks) and shape.label == "Unknowns")
    assert marks.x == pytest.approx(measured)
    path = line.save()
    line.keys("Ctrl+N")
    line.open(path)
    assert page.average.isChecked() and page.dilution.text() == "10" and line.cells(page.table, 6) == [2, 1]


def test_the_marks_can_be_hidden_and_replicates_are_named_once(line):
    page = line.page("Predict")
    line.push("x from y")
    line.paste("Blank 2.1 2.2 2.3\n")
    assert page.warning.text().startswith("Blank: below")
    for marked in False, True:
        line.push("Mark on the plot")
        assert any(getattr(shape, "label", "") == "Unknowns" for shape in line.canvas.shapes) == marked
        assert ("Unknowns" in line.export("Figure, SVG", f"{marked}.svg").read_text("utf-8")) == marked
        assert len(line.cells(page.table, 0)) == 3


def test_labels_never_overprint(line):
    line.page("Predict")
    line.push("x from y")
    line.paste("First 5\nSecond 5.02\nThird 7\n")
    assert [shape.text for shape in line.canvas.shapes if isinstance(shape, Label)] == ["First", "Third"]
