import pytest

from tests.core.files.importing.support import read, rows, titles


def titles_under(header):
    return titles(read(rows(header, lambda i: ",".join(f"{i * i + place / 8}" for place in range(7)))))


@pytest.mark.parametrize(
    "header",
    [
        "Dose (nM),Control,,,Treated,,",
        ",Control,,,Treated,,\nDose (nM),1,2,3,1,2,3",
        ",Control,,,Treated,,\nDose (nM),Rep 1,Rep 2,Rep 3,Rep 1,Rep 2,Rep 3",
        "Dose (nM),Control,,,Treated,,\n,Y1,Y2,Y3,Y1,Y2,Y3",
        "Dose (nM),Control,,,Treated,,\n,A,B,C,A,B,C",
        "Dose,Control,,,Treated,,\nnM,,,,,,",
    ],
)
def test_a_merged_heading_names_each_of_its_replicates(header):
    assert titles_under(header) == [
        "Dose (nM)",
        "Control",
        "Control 2",
        "Control 3",
        "Treated",
        "Treated 2",
        "Treated 3",
    ]


def test_counted_replicates_may_be_of_unequal_number():
    assert titles_under(",wt,,,,ko,\nt,1,2,3,4,1,2")[4:] == ["wt 4", "ko", "ko 2"]


@pytest.mark.parametrize(
    ("header", "second"),
    [
        ("Operator,Ann,,,,Bench,", "column 2"),
        (",Run 1,,,Run 2,,\nt,temp,flow,level,temp,flow,level", "temp"),
        (",Plate,,,Tuesday,,\nt,1,2,3,4,5,6", "1"),
    ],
)
def test_other_lines_with_gaps_name_no_replicates(header, second):
    assert titles_under(header)[1] == second
