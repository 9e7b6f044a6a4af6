"""The command names its own flags in the importer's messages."""

import pytest

from core.command.options import fit_parser
from core.command.reading import load
from core.errors import Refusal


def loaded(path, text, *arguments):
    path.write_text(text, encoding="utf-8")
    return load(str(path), fit_parser().parse_args([str(path), *arguments])).document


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
