"""Projects reopen to the same bits, damage is noticed, and a failed save costs nothing."""

import errno
import json
import os
import signal
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from core.analysis.review import review
from core.arrays import BLOCK
from core.command.json_output import json_parts
from core.document import edits
from core.document.column import Clock, Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.source import Source
from core.document.view import View
from core.errors import Refusal
from core.export.summary import summarise
from core.files.atomic import replacing
from core.files.importing import ReadOptions, read_table
from core.files.opening import document_of
from core.files.project import VERSION, Project, open_project, save_project
from core.fitting.pipeline import fit_document
from core.progress import Cancelled, watched
from core.records import replace

ROOT = Path(__file__).parents[3]
posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs POSIX limits, modes or links.")


def everything():
    """The project in tests/data/projects/version-1.tugfit."""
    hours, counts = np.arange(8) / 3, np.array([98.1, 71.3, 52.9, 37.0, 27.7, np.nan, 14.2, 10.1])
    labels = np.array(["a", "", "µ\n", '"', "=1", "\u2028", "😀", "z"], np.dtypes.StringDType())
    columns = [
        Column.of("when", hours, unit="h", clock=Clock(datetime(2024, 3, 1, 12, 0, 0, 250_000), "h")),
        Column.of("counts", counts, unit="1/s", header="Counts [1/s]"),
        Column.of("σ", np.arange(9.0, 1, -1) / 3),
        Column.of("sample", np.full(8, np.nan), labels=labels),
        Column.of("odd", np.array([-0.0, 5e-324, 1.7976931348623157e308, np.inf, 0.1 + 0.2, 1, 2, 3])),
    ]
    source = Source("decay.csv", "", "8 rows", ("A note.",), ((5, "counts", "n/a"),))
    document, y = edits.with_column(Document.of(columns, Fit(("when",), "counts"), source), "ln(counts)")
    document = edits.change_fit(document, y=y, weighting="sigma", weight_column="σ", level=0.9)
    document = edits.set_values(document, np.array([2]), {"counts": 155 / 3})
    document = edits.add_rows(document, 2, {"when": [2.5, 3.0], "counts": [8.5, 6.0]})
    document = edits.exclude(edits.exclude(document, np.array([3]), "door opened"), np.array([4]))
    document = edits.delete(edits.set_weights(document, np.array([1]), 0.7), np.array([9]))
    matrix = document.fit.with_changes(ridge=0.1, penalty="matrix", gamma=((1.0, 0.0), (0.0, 1 / 3)))
    document = edits.pin(document, matrix, document.fit.with_changes(kind="rbf", centers="data"))
    return Project(document, View((-0.1, 10 / 3), (0.0, 5.0), log_y=True, size_by="leverage", held=(("σ", 0.1),)))


def contents(project):
    document = project.document
    columns = [
        (c.name, c.unit, c.header, c.clock, c.formula, c.values.array.tobytes(), c.measured.array.tobytes())
        for c in document.columns
    ]
    labels = [None if c.labels is None else c.labels.tolist() for c in document.columns]
    rows = document.status.array.tobytes(), document.weight.array.tobytes(), document.imported, document.reasons
    return columns, labels, rows, document.fit, document.pinned, document.source, project.view


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "work.tugfit"
    save_project(everything(), path)
    return path


def reopened(project, folder):
    save_project(project, folder / "again.tugfit")
    return open_project(folder / "again.tugfit")


def rewrite(path, index=None, members=None, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files["project.json"] = json.dumps(json.loads(files["project.json"]) | (index or {}))
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in (files | (members or {})).items():
            if data is not None:
                archive.writestr(name, data)


def test_everything_comes_back_bit_for_bit(saved):
    assert contents(open_project(saved)) == contents(everything())


def test_every_fit_reopens_to_identical_numbers(saved):
    before, after = everything().document, open_project(saved).document
    for fit in (before.fit, *before.pinned):
        summaries = (summarise(review(fit_document(each, fit)), [[1.0]], points=True) for each in (before, after))
        old, new = (json.loads("".join(json_parts(summary))) for summary in summaries)
        assert old == new


def test_a_reopened_project_can_be_edited_and_restored(saved):
    document = edits.restore(open_project(saved).document, np.array([2]))
    assert document.column("counts").values[2] == 52.9
    assert document.column("ln(counts)").values[2] == np.log(52.9)


def test_version_1_still_opens():
    kept, fresh = open_project(ROOT / "tests/data/projects/version-1.tugfit"), everything()
    # The last column holds logarithms, whose last bit depends on the machine that took them.
    logarithms = [project.document.columns[-1].values.array for project in (kept, fresh)]
    np.testing.assert_allclose(*logarithms, rtol=1e-15)
    (kept_columns, *kept_rest), (columns, *rest) = contents(kept), contents(fresh)
    assert (kept_columns[:-1], kept_rest) == (columns[:-1], rest)


@pytest.mark.parametrize("example", sorted((ROOT / "resources/examples").glob("*.csv")), ids=lambda path: path.stem)
def test_imported_tables_come_back(example, tmp_path):
    project = Project(document_of(read_table(example, ReadOptions()), example.name, example))
    assert contents(reopened(project, tmp_path)) == contents(project)


@pytest.mark.parametrize("rows", [0, 1, BLOCK, 65 * BLOCK + 1])
def test_tables_of_any_length_come_back(rows, tmp_path):
    x, labels = np.random.default_rng(0).normal(size=rows), np.arange(rows).astype(np.dtypes.StringDType())
    document = Document.of([Column.of("x", x), Column.of("y", x * x, labels=labels)], Fit())
    for project in Project(document), Project(edits.add_rows(document, 1, {"x": 1, "y": 2})):
        assert contents(reopened(project, tmp_path)) == contents(project)


def test_whatever_can_be_saved_can_be_opened(tmp_path):
    document = edits.set_weights(everything().document, np.array([0]), 1e308)
    source = Source("\udcff.csv", unreadable=((np.int64(5), "counts", "?"),))
    project = Project(replace(document, source=source), View((np.float32(0), np.int64(2)), log_x=np.True_))
    assert contents(reopened(project, tmp_path)) == contents(project)


@pytest.mark.parametrize("view", [{"x_range": (1, 1)}, {"y_range": (0, np.inf)}, {"size_by": "sample"}, {"mode": "?"}])
def test_an_impossible_view_does_not_cost_the_data(view, tmp_path):
    assert reopened(Project(everything().document, View(**view)), tmp_path).view == View()


def test_no_damaged_byte_goes_unnoticed(saved):
    whole, expected = saved.read_bytes(), contents(everything())
    # All of the zip's own directory, which has no checksum, and a sample of the rest.
    directory = whole.index(b"PK\1\2")
    for place in [*range(0, directory, 13), *range(directory, len(whole))]:
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ (1 << place % 8)]) + whole[place + 1 :])
        try:
            found = open_project(saved)
        except Refusal:
            continue
        assert contents(found) == expected


def test_a_truncated_file_is_refused(saved):
    whole = saved.read_bytes()
    for length in [*range(0, len(whole), 97), len(whole) - 1]:
        saved.write_bytes(whole[:length])
        with pytest.raises(Refusal, match="damaged"):
            open_project(saved)


@pytest.mark.parametrize(
    "index",
    [
        {"format": "other"}, {"version": "1"}, {"version": 0}, {"rows": 11}, {"rows": 10**30}, {"imported": 11},
        {"columns": []}, {"columns": [3]}, {"reasons": []}, {"fit": {"x": ["lost"]}},
        {"fit": {"model": {"kind": "polynomial", "degree": 1e9}}}, {"fit": {"model": 3}}, {"fit": []},
        {"fit": {"ridge": 10**400}}, {"version": 1, "fit": {"kind": "__import__"}},
        {"pinned": [{"x": []}]}, {"view": 1},
        {"source": {"unreadable": [[99, "σ", ""]]}},
    ],
    ids=lambda index: str(index)[:30],
)  # fmt: skip
def test_an_impossible_index_is_refused(saved, index):
    rewrite(saved, index)
    with pytest.raises(Refusal, match="damaged"):
        open_project(saved)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("project.json", None), ("project.json", "[]"), ("project.json", "[" * 100_000), ("status", None),
        ("2/values", None), ("1/measured", b"short"), ("weight", np.full(10, np.nan).tobytes()),
        ("4/labels", '["a"]'), ("4/labels", "[[1], [2]]"),
    ],
    ids=lambda value: ascii(value)[:14],
)  # fmt: skip
def test_a_missing_or_wrong_member_is_refused(saved, name, data):
    rewrite(saved, members={name: data})
    with pytest.raises(Refusal, match="damaged"):
        open_project(saved)


def test_a_newer_file_says_so(saved):
    rewrite(saved, {"version": VERSION + 1, "columns": "as yet unheard of"})
    with pytest.raises(Refusal, match="newer Tugfit"):
        open_project(saved)


def test_a_missing_file_says_so(tmp_path):
    with pytest.raises(Refusal, match="could not be opened"):
        open_project(tmp_path / "gone.tugfit")


def test_a_recompressed_file_opens(saved):
    rewrite(saved, compression=zipfile.ZIP_DEFLATED)
    assert contents(open_project(saved)) == contents(everything())
    rewrite(saved, compression=zipfile.ZIP_BZIP2)
    with pytest.raises(Refusal, match="compressed in an unknown way"):
        open_project(saved)


def test_an_inflating_file_is_refused_whatever_size_it_claims(saved):
    size = 120_000_000
    rewrite(saved, members={"1/measured": bytes(size)}, compression=zipfile.ZIP_DEFLATED)
    with pytest.raises(Refusal, match="unpacks to 120 MB"):
        open_project(saved)
    saved.write_bytes(saved.read_bytes().replace(struct.pack("<I", size), struct.pack("<I", 80)))
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match="damaged"):
            open_project(saved)
        assert tracemalloc.get_traced_memory()[1] < size / 20
    finally:
        tracemalloc.stop()


def save_in_a_process(path, preparation):
    script = f"""
import os, signal, sys, zipfile
from pathlib import Path
from core.errors import Refusal
from core.files.project import Project, open_project, save_project
from core.progress import watched
project, watcher = Project(open_project(Path(sys.argv[1])).document), lambda fraction: None
{preparation}
try:
    with watched(watcher):
        save_project(project, Path(sys.argv[1]))
except Refusal as refusal:
    print(ascii(refusal))
"""
    return subprocess.run([sys.executable, "-c", script, path], cwd=ROOT, capture_output=True, text=True)


@posix_only
@pytest.mark.parametrize("room", [0, 700, 4000])
def test_running_out_of_room_leaves_the_old_file(saved, room):
    old = saved.read_bytes()
    done = save_in_a_process(saved, f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))")
    assert "could not be written: File too large" in done.stdout and not done.stderr
    assert saved.read_bytes() == old and list(saved.parent.iterdir()) == [saved]


def test_a_full_disk_that_shows_only_at_the_end_leaves_the_old_file(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    old = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="No space left"):
        save_project(Project(Document.empty()), saved)
    assert saved.read_bytes() == old and list(saved.parent.iterdir()) == [saved]


def test_a_kill_in_the_middle_leaves_the_old_file(saved):
    old, kill = saved.read_bytes(), int(getattr(signal, "SIGKILL", signal.SIGTERM))
    done = save_in_a_process(
        saved, f"watcher = lambda fraction: (fraction or 0) > 0.5 and os.kill(os.getpid(), {kill})"
    )
    assert abs(done.returncode) == kill and len(list(saved.parent.glob(".*.partial"))) == 1
    assert saved.read_bytes() == old
    save_project(Project(Document.empty()), saved)
    assert not len(open_project(saved).document)


def test_cancelling_leaves_the_old_file(saved):
    def cancel(_):
        raise Cancelled

    old = saved.read_bytes()
    with watched(cancel), pytest.raises(Cancelled):
        save_project(everything(), saved)
    assert saved.read_bytes() == old and list(saved.parent.iterdir()) == [saved]


@posix_only
def test_a_read_only_folder_or_file_is_left_alone():
    from tempfile import TemporaryDirectory

    # Modes do not bind root, so the saving process gives that up, in a folder that anyone can reach.
    with TemporaryDirectory() as name:
        folder = Path(name)
        save_project(everything(), path := folder / "work.tugfit")
        old = path.read_bytes()
        for folder_mode, file_mode, cause in (0o555, 0o666, "Permission denied"), (0o777, 0o444, "read-only"):
            path.chmod(file_mode)
            folder.chmod(folder_mode)
            assert cause in save_in_a_process(path, "os.getuid() or os.setuid(65534)").stdout
            assert path.read_bytes() == old and list(folder.iterdir()) == [path]


@pytest.mark.parametrize("link", ["hardlink_to", pytest.param("symlink_to", marks=posix_only)])
def test_the_source_is_never_written(tmp_path, link):
    source, alias = tmp_path / "data.csv", tmp_path / "alias.tugfit"
    source.write_text("x,y\n1,2\n")
    getattr(alias, link)(source)
    project = Project(replace(Document.empty(), source=Source("data.csv", str(source))))
    for path in source, alias:
        with pytest.raises(Refusal, match="is the input"):
            save_project(project, path)
    assert source.read_text() == "x,y\n1,2\n"


@pytest.mark.parametrize("source", ["gone.csv", "x" * 5000, "a\0b"], ids=["gone", "long", "null"])
def test_a_source_out_of_reach_does_not_stop_a_save(saved, source):
    save_project(Project(replace(Document.empty(), source=Source("", source))), saved)
    assert not len(open_project(saved).document)


@posix_only
def test_replacing_keeps_links_and_modes(tmp_path):
    real, link = tmp_path / ("😀" * 60), tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink() and real.read_bytes() == b"new" and real.stat().st_mode & 0o777 == 0o600


def test_only_a_file_is_replaced(tmp_path):
    with pytest.raises(Refusal, match="not a file"), replacing(tmp_path):
        pass
    with pytest.raises(Refusal, match="could not be written"), replacing(tmp_path / "no folder" / "file"):
        pass


@pytest.mark.parametrize(
    "fit", [{"unheard_of": 1}, {"model": {"kind": "unheard_of"}}, {"model": {"kind": "polynomial", "unheard_of": 1}}]
)
def test_a_setting_from_a_later_version_is_never_passed_over(saved, fit):
    rewrite(saved, {"fit": {"x": ["when"], "y": "counts"} | fit})
    with pytest.raises(Refusal, match=r"newer Tugfit.*unheard_of"):
        open_project(saved)


def test_version_1_keeps_every_model_and_gives_the_same_curves():
    """The project and the figures beside it were written by the first release."""
    folder = ROOT / "tests/data/projects"
    document = open_project(folder / "version-1-models.tugfit").document
    curves = json.loads((folder / "version-1-models.json").read_text())
    for fit, curve in zip((document.fit, *document.pinned), curves["y"], strict=True):
        np.testing.assert_allclose(fit_document(document, fit).predict((np.array(curves["x"]),)), curve, rtol=1e-7)
    assert document.fit.with_changes(kind="polynomial").model.degree == 4
    assert document.fit.with_changes(kind="custom").model.terms == "x; sin(x)"


def test_a_file_that_was_added_as_a_series_is_never_written(tmp_path):
    (raw := tmp_path / "second run.csv").write_text("1,2\n")
    document = Document.empty()
    with pytest.raises(Refusal):
        save_project(Project(replace(document, source=replace(document.source, added=(str(raw),)))), raw)
    assert raw.read_text() == "1,2\n"
