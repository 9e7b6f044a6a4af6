"""The command names its own flags in the importer's messages."""

import pytest

from core.command.options import parse_fit
from core.command.reading import load
from core.errors import Refusal
from core.files.project import Project, save_project


def loaded(path, text, *arguments):
    path.write_text(text, encoding="utf-8")
    return load(str(path), parse_fit([str(path), *arguments])).document


@pytest.mark.parametrize(
    ("text", "flags"),
    [("x\ty\n1\t1,234\n2\t2,345\n", "--decimal point or --decimal comma"), ("x,y\n1,5,2,25\n2,5,3,5\n", "--no-header")],
)
def test_an_ambiguous_file_names_the_flags_that_settle_it(tmp_path, text, flags):
    with pytest.raises(Refusal, match=f"Choose with {flags}"):
        loaded(tmp_path / "data.csv", text)


def test_the_flag_for_a_note_is_printed_and_not_saved(tmp_path, capsys):
    document = loaded(tmp_path / "data.csv", "a,b\n1,2\n2,4\n3,6\n\nc,d,e\n1,7,0\n2,14,5\n4,28,1\n")
    assert document.source.notes[0] == "Table 1 of 2 was read."
    assert "--table" in capsys.readouterr().err


def test_like_repeats_the_reading_on_the_next_file(tmp_path):
    text = "t,U,,\n1,3,f,gain\n2,5,10,7\n3,6,20,8\n4,9,40,2\n"
    first = loaded(tmp_path / "first.csv", text, "--lines", "3:5", "--fields", "3:")
    save_project(Project(first), template := tmp_path / "first.tugfit")
    second = loaded(tmp_path / "second.csv", f"Run 2\n{text}5,8,80,1\n", "--like", str(template))
    assert second.column("gain").values.array.tolist() == [7, 8, 2, 1]
    third = loaded(tmp_path / "third.csv", text, "--like", str(template), "--lines", "4:")
    assert third.column("gain").values.array.tolist() == [8, 2]
