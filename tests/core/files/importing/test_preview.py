from core.files.importing import Ambiguous, ReadOptions
from core.files.importing.preview import LineKind, preview
from tests.core.files.importing.support import rows


def test_each_line_is_marked():
    text = "Run 7\nx,y\n1,3\n# pause\n2,-999\n3,4\n4,9\n\na,b,c\n1,2,3\n2,4,5\n"
    kinds = [line.kind.name for line in preview(text, ReadOptions()).lines]
    assert " ".join(kinds) == "LEFT_OUT HEADER ROW LEFT_OUT EXCLUDED ROW ROW LEFT_OUT LEFT_OUT OTHER_TABLE OTHER_TABLE"


def test_a_file_that_cannot_be_read_is_still_shown():
    shown = preview("x\ty\n1\t1,234\n2\t2,345", ReadOptions())
    assert isinstance(shown.outcome, Ambiguous)
    assert [line.cells for line in shown.lines] == [["x", "y"], ["1", "1,234"], ["2", "2,345"]]


def test_a_long_or_wide_file_is_shown_around_its_edges():
    lines = preview(rows("x,y", lambda i: f"{i},{i % 7}", 5000), ReadOptions()).lines
    assert len(lines) < 600
    assert (lines[-1].number, lines[-1].kind, lines[-1].cells) == (5000, LineKind.ROW, ["4999", "1"])
    wide = preview(",".join(map(str, range(3000))), ReadOptions())
    assert len(wide.fields) < 200
    assert wide.lines[0].cells == list(map(str, wide.fields))
    assert wide.fields[-1] == 2999
