"""What is copied suits a spreadsheet with decimal commas, where the system has them."""

import csv
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QMimeData
from PySide6.QtWidgets import QApplication

from core.document.source import ReadOptions
from gui.widgets.clipboard import EXCEL_CELLS
from tests.user import choosing


@pytest.fixture
def german(user):
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    user.load(x=np.array([0.125, 1.375, 2.5, 3.625]), y=np.array([1.0, 2.5, 2.75, 4.0]))
    yield user
    QLocale.setDefault(before)


def copied():
    return QApplication.clipboard().text()


def test_every_copied_table_has_decimal_commas(german):
    german.menu("Edit", "Copy", "Table: Points")
    assert copied().split("\n")[1].startswith("1\t0,125\t1,0\t")
    german.window.results.coefficients.setFocus()
    german.keys("Ctrl+C")
    assert float(copied().split("\n")[2].split("\t")[1].replace(",", ".")) == german.coefficients[1]
    assert "." not in copied()


def test_cells_copied_from_the_points_table_paste_back_unchanged(german):
    table = german.page("Points").view
    german.click_cell(table, 1, 1)
    german.keys("Ctrl+C")
    assert "1,375" in copied()
    QApplication.clipboard().setText("1,375")
    german.click_cell(table, 2, 1)
    german.keys("Ctrl+V")
    assert german.values("x")[2] == 1.375


def test_the_formula_has_decimal_commas_and_semicolons(german):
    german.session.change_fit("Change model", kind="custom", terms="max(x, 1.5)")
    german.wait()
    german.menu("Edit", "Copy", "Equation: Spreadsheet")
    formula = copied().partition("+N(")[0]
    assert "MAX(A2;1,5)" in formula and "." not in formula


def test_the_export_dialog_offers_such_a_file(german):
    rows = list(csv.reader(german.export("Table of points", "out.csv").read_text().splitlines(), delimiter=";"))
    assert rows[1][:3] == ["1", "0,125", "1,0"]


def test_the_command_writes_one_when_asked(tmp_path, pytestconfig):
    (tmp_path / "a.csv").write_text("x,y\n0.5,1\n1.5,2\n2.5,3.5\n")
    options = ["fit", "a.csv", "--decimal-commas", "--summary", "--export", "b.csv"]
    printed = subprocess.check_output([sys.executable, pytestconfig.rootpath / "main.py", *options], cwd=tmp_path)
    summary = next(csv.DictReader(printed.decode().splitlines(), delimiter=";"))
    assert float(summary["value[x]"].replace(",", ".")) == 1.25 and "," in summary["value[x]"]
    assert (tmp_path / "b.csv").read_text().split("\n")[1].startswith("1;0,5;1,0;")


def test_a_paste_from_excel_into_the_table_takes_the_full_value(german):
    cells = QMimeData()
    cells.setText("3.14")
    sheet = '<Worksheet><Table><Row><Cell><Data ss:Type="Number">3.14159</Data></Cell></Row></Table></Worksheet>'
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    cells.setData(EXCEL_CELLS, f'<Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'.encode())
    german.click_cell(german.page("Points").view, 0, 1)
    QApplication.clipboard().setMimeData(cells)
    german.keys("Ctrl+V")
    QApplication.clipboard().clear()
    assert german.values("x")[0] == 3.14159


def test_new_data_are_read_as_the_open_ones_were(user, tmp_path):
    for name, first in ("a.csv", "1,250"), ("b.csv", "1,500"):
        (tmp_path / name).write_text(f"x\ty\n1\t{first}\n2\t2,500\n3\t3,750\n")
    user.window.opening.open(tmp_path / "a.csv", options=ReadOptions(decimal="comma"))
    user.wait()
    with choosing(tmp_path / "b.csv"):
        user.menu("File", "Fit new data")
    assert user.values("y").tolist() == [1.5, 2.5, 3.75]
