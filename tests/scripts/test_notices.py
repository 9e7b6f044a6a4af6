import json
from importlib.metadata import Distribution, distribution

import pytest
from notices import KEPT, TERMS, introduction, license_names, package_sections
from PySide6.QtCore import qVersion


@pytest.fixture
def package(tmp_path):
    """Makes an installed package with these files in its dist-info."""

    def make(files):
        for name, text in (files | {"METADATA": "Name: reader\nVersion: 2.0\n"}).items():
            (path := tmp_path / "reader-2.0.dist-info" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        (path.parent / "RECORD").write_text("".join(f"{path.parent.name}/{name},,\n" for name in files))
        return Distribution.at(path.parent)

    return make


def with_crates(*crates):
    parts = [
        {"name": name, "version": "1.2.3", "purl": f"pkg:cargo/{name}", "licenses": [{"expression": terms}]} | more
        for name, terms, more in crates
    ]
    return {"licenses/LICENSE": "its own terms", "sboms/reader.cyclonedx.json": json.dumps({"components": parts})}


def test_the_crates_in_a_wheel_are_named_and_those_that_only_built_it_are_not(package):
    files = with_crates(("zip", "MIT OR Apache-2.0", {"author": "The Zip Team"}), ("cc", "MIT", {"scope": "excluded"}))
    own, crates = (text for _, text in package_sections(package(files)))
    assert own == "its own terms"
    assert crates.splitlines() == [
        "zip 1.2.3",
        "Copyright The Zip Team",
        "Licence: MIT OR Apache-2.0",
        "Source: https://crates.io/crates/zip/1.2.3",
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [(with_crates(("zip", "(MIT OR Zlib) AND EUPL-1.2", {})), "zip is under EUPL-1.2"), ({}, "carries no licence")],
)
def test_a_licence_with_no_text_stops_the_build(package, files, cause):
    with pytest.raises(SystemExit, match=cause):
        list(package_sections(package(files)))


def test_the_workbook_readers_crates_all_have_their_texts():
    assert "crates.io/crates/calamine/" in "".join(
        text for _, text in package_sections(distribution("python-calamine"))
    )


def test_the_notices_say_where_the_source_of_this_very_qt_is():
    major, minor, _ = qVersion().split(".")
    assert f"https://download.qt.io/archive/qt/{major}.{minor}/{qVersion()}/single/" in introduction()


def test_each_part_of_qt_has_its_licence_in_full():
    _, *parts = (KEPT / "common" / "qt.txt").read_text("utf-8").split(f"\n\n{'-' * 80}\n")
    named_only = [part.splitlines()[1].removeprefix("Licence: ") for part in parts if "\n\n" not in part]
    assert named_only
    assert not [name for terms in named_only for name in license_names(terms) if not (TERMS / f"{name}.txt").exists()]
