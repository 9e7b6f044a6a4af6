import io
import zipfile
from datetime import datetime, time

import pytest

from core.errors import Refusal
from core.files.importing import ReadOptions, read_table
from core.files.importing.preview import tables_in
from core.files.importing.sources.clipboard import spreadsheet_text
from core.files.importing.sources.workbooks import lines_of
from tests.core.files.importing.support import FIXTURES, excluded, said, titles, xy

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STYLES = (
    f'<styleSheet {MAIN}><numFmts><numFmt numFmtId="164" formatCode="hh:mm:ss;@"/></numFmts>'
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="20"/><xf numFmtId="164"/></cellXfs></styleSheet>'
)


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def xlsx(rows, more_rows="", after="", style=0, hidden=()):
    """With the header x, y. `style` is that of the first column, and a string is a cell's inner XML."""

    def cell(name, value, style):
        inner = value if isinstance(value, str) else f"<v>{value}</v>"
        return "" if value is None else f'<c r="{name}" s="{style}">{inner}</c>'

    body = "".join(f'<c r="{c}1" t="inlineStr"><is><t>{name}</t></is></c>' for c, name in ("Ax", "By"))
    body = f'<row r="1">{body}</row>' + "".join(
        f'<row r="{n}" hidden="{int(n in hidden)}">{cell(f"A{n}", x, style)}{cell(f"B{n}", y, 0)}</row>'
        for n, (x, y) in enumerate(rows, 2)
    )
    link = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'
    sheets, cells = '<sheets><sheet name="S" r:id="a"/></sheets>', f"<sheetData>{body}{more_rows}</sheetData>"
    return zipped(
        {
            "_rels/.rels": link.format(f"{LINKS}/officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{LINKS}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": link.format(f"{LINKS}/worksheet", "worksheets/sheet1.xml"),
            "xl/styles.xml": STYLES,
            "xl/worksheets/sheet1.xml": f"<worksheet {MAIN}>{cells}{after}</worksheet>",
        }
    )


POINTS = [(1, 3), (2, 5), (4, 9), (5, 8)]


def test_a_cell_merged_over_replicates_belongs_to_each():
    merges = '<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="A4:A5"/></mergeCells>'
    assert xy(read_table(xlsx([(1, 3), (None, 4), (2, 5), (None, 6)], after=merges))) == ([1, 1, 2, 2], [3, 4, 5, 6])


def test_a_merged_title_is_not_repeated():
    rows = [["Title", ""], ["t", "U"], ["", "mV"], [1.0, ""]]
    merges = [((0, 0), (0, 1)), ((1, 0), (2, 0)), ((3, 0), (3, 1))]
    assert "".join(lines_of(rows, merges)) == "Title\t\nt\tU\n\tmV\n1\t1\n"


@pytest.mark.parametrize("style", [1, 2])
@pytest.mark.parametrize("days", [[0, 0.5, 1, 2.25], [-0.25, 0, 0.5, 1]])
def test_durations_keep_their_days_and_their_sign(style, days):
    assert xy(read_table(xlsx(zip(days, [3, 5, 9, 8], strict=True), style=style)))[0] == [24 * day for day in days]


def test_a_time_past_a_day_in_an_old_workbook_is_no_date():
    assert list(lines_of([[time(12)], [datetime(1900, 1, 1, 6)]], []))[1].startswith("30:00:00")


def test_a_date_displayed_as_a_time_stays_a_date():
    table = read_table(xlsx([(45352.5, 3), (45353, 5), (45354.25, 9)], style=1))
    assert (xy(table)[0], table.columns[0].clock.origin.year) == ([0, 12, 42], 2024)


def test_hidden_rows_come_in_excluded():
    data = xlsx(POINTS, hidden=[3])
    assert excluded(read_table(data)) == {1: "hidden in the sheet"}
    assert not read_table(data, ReadOptions(keep_all=True)).exclusions


def test_formulas_with_no_stored_value_are_named():
    assert "2 formulas" in said(read_table(xlsx([*POINTS, (6, "<f>A6*2</f><v/>"), (7, "<f>A7*2</f>")])))
    with pytest.raises(Refusal, match="No value is stored for 2 formulas"):
        read_table(xlsx([("<f>1</f>", "<f>2</f>")]))


def test_a_stray_cell_is_left_out_but_a_sheet_too_large_is_refused():
    table = read_table(xlsx(POINTS, '<row r="1048576"><c r="Z1048576"><v>1</v></c></row>'))
    assert (titles(table), xy(table)[1]) == (["x", "y"], [3, 5, 9, 8])
    assert "row 1048576" in said(table)
    columns = [a + b for a in "ABC" for b in "ABCDEFG"]
    far = "".join(f'<row r="{n}"><c r="{c}{n}"><v>1</v></c></row>' for n, c in enumerate(columns, 1_000_000))
    with pytest.raises(Refusal, match="cells in a sheet"):
        read_table(xlsx(POINTS, far))


def test_merged_and_hidden_cells_of_an_ods_workbook():
    def cell(value, span=""):
        return f'<table:table-cell {span} office:value-type="float" office:value="{value}"/>'

    rows = [
        ("", cell(1, 'table:number-rows-spanned="2"') + cell(3)),
        ("", "<table:covered-table-cell/>" + cell(4)),
        ('table:visibility="collapse"', cell(2) + cell(9)),
    ]
    body = "".join(f"<table:table-row {attribute}>{cells}</table:table-row>" for attribute, cells in rows)
    with zipfile.ZipFile(FIXTURES / "cooling.ods") as source:
        parts = {name: source.read(name) for name in source.namelist()}
    parts["content.xml"] = (
        f'<office:document-content><table:table table:name="S">{body}</table:table></office:document-content>'
    )
    table = read_table(zipped(parts))
    assert (xy(table), list(excluded(table))) == (([1, 1, 2], [3, 4, 9]), [2])


def test_only_sheets_with_tables_are_offered():
    assert [title for title, _ in tables_in(FIXTURES / "cooling.xlsx", ReadOptions())] == ["Data", "Second"]


def test_excels_clipboard_gives_the_full_values():
    def data(kind, value, more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'

    rows = [
        data("String", "when") + data("String", "y", 'ss:Index="3"'),
        data("DateTime", "2024-03-01T00:00:00.000", 'ss:MergeDown="1"')
        + data("Number", "0.33333333333333331", 'ss:Index="3"'),
        data("Number", "1.234", 'ss:Index="3"'),
        data("DateTime", "2024-03-03T00:00:00.000") + data("Number", "2E-7", 'ss:Index="3"'),
    ]
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    table = f"<Table><Row>{'</Row><Row>'.join(rows)}</Row></Table>"
    xml = f'<Workbook xmlns="{space}" xmlns:ss="{space}"><Worksheet>{table}</Worksheet></Workbook>\0'
    assert xy(read_table(spreadsheet_text(xml.encode()))) == ([0, 0, 2], [1 / 3, 1.234, 2e-7])
    assert spreadsheet_text(xml[:90].encode()) == ""
