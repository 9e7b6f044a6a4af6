import json

import numpy as np
import pytest

from core.command.run import run
from core.document import edits
from core.document.column import Heading
from core.document.renaming import with_columns_renamed
from core.document.view import View
from core.errors import Refusal
from core.files.importing import read_table
from core.files.opening import document_of
from core.files.project import Project, open_project, save_project
from core.fitting.pipeline import fit_document
from core.records import replace
from core.scene.series import axis_columns
from core.series.adding import with_series_added
from core.series.fits import fit_series
from core.series.layout import common_title, series_of
from core.series.renaming import shared_axis, table_column, view_after_renaming, whole_series
from core.series.split import Split
from core.series.suggestion import outputs_settings

RANDOM = np.random.default_rng(1)
T = np.linspace(1, 10, 12)
ROWS = np.transpose(
    [T, 9 * np.exp(-T / 4) + RANDOM.uniform(0, 0.1, 12), 2 * T + RANDOM.normal(0, 0.1, 12), T * 0 + 0.1]
)


def text_of(header="t (s),counts,other,err"):
    lines = (",".join(map(repr, row)) + f",{'ab'[n % 2]}" for n, row in enumerate(ROWS.tolist()))
    return f"{header},kind\n" + "\n".join(lines)


def table(header="t (s),counts,other,err", **settings):
    document = document_of(read_table(text_of(header).encode()), "data.csv")
    x, y = list(document.names)[:2]
    return edits.change_fit(document, **{"x": (x,), "y": y} | settings)


def renamed(document, old, name, unit=""):
    return table_column(document, old).renamed(document, Heading(name, unit))


def values(document):
    return [each.values.tolist() for each in fit_series(Split(document)).results.values()]


@pytest.mark.parametrize("name", ["a + <b>", "2", "x", "sin", "θ [rad]"])
@pytest.mark.parametrize("old", ["t", "counts", "other", "err", "kind"])
@pytest.mark.parametrize(
    "settings",
    [
        {"weighting": "sigma", "weight_column": "err", "group": "kind"},
        {"kind": "custom", "terms": "T^2; sin([other]); t (s)", "group": "kind", "share": ("T^2",)},
        {"kind": "formula", "formula": "y = T*t + c*x^2"},
        {"outputs": ("counts", "other"), "replicates": ("v", "v")},
    ],
)
def test_a_rename_changes_no_number_or_is_refused(settings, old, name):
    before = edits.pin(start := table(**settings), start.fit)
    try:
        after = renamed(before, old, name)
    except Refusal:
        assert name == "x" and "kind" in settings  # which a formula would take for its first input
        return
    assert name in after.names and after.pinned == (after.fit,)
    assert values(after) == values(before)


def test_formulas_are_respelled():
    document, y = edits.with_column(table(kind="custom", terms="x; t^2"), "counts^2")
    document = renamed(renamed(edits.change_fit(document, y=y), "counts", "N", "Bq"), "t", "Run time", "min")
    assert (document.fit.y, document.fit.model.terms) == ("N^2", "x; [Run time]^2")
    assert document.column("N^2").title == "N² (Bq²)"
    document = renamed(renamed(document, "N^2", "Power"), "N", "M")
    moved = edits.set_values(document, np.array([0]), {"M": 3.0})
    assert moved.column("Power").values[0] == 9


def test_a_unit_reaches_the_coefficients():
    document = renamed(table(kind="polynomial", degree=1), "counts", "Distance", "m")
    assert [each.unit for each in fit_document(document).coefficients] == ["m", "m/s"]


@pytest.mark.parametrize(
    ("name", "why"), [(" ", "empty"), ("other", "already a column"), ("tau", "meaning of"), ("n" * 201, "at most")]
)
def test_bad_names_are_refused(name, why):
    with pytest.raises(Refusal, match=why):
        renamed(table(kind="formula", formula="A*exp(-t/tau)"), "t", name)


def test_two_columns_can_swap_names():
    before = table(kind="custom", terms="t; other^2")
    after = with_columns_renamed(before, {"t": Heading("other"), "other": Heading("t")})
    assert after.fit.model.terms == "other; t^2" and values(after) == values(before)


def test_each_series_keeps_its_own_points_and_its_place_in_the_view():
    split = Split(table(outputs=("counts", "other")))
    split = split.edited(1, edits.set_values(edits.exclude(split[1], np.array([2])), np.array([0]), {"other": 7.0}))
    after = Split(whole_series(split, 1).renamed(split.table, Heading("treated")))
    assert values(after.table) == values(split.table) and after[1].column("treated").values[0] == 7
    view = view_after_renaming(View(series="other", hidden=("counts",), along="other"), split, after)
    assert (view.series, view.hidden, view.along) == ("treated", ("counts",), "treated")


def test_groups_replicates_and_shared_axes_are_named_and_saved(tmp_path):
    document = table(outputs=("counts", "other"), group="kind")
    document = whole_series(Split(document), 0).renamed(document, Heading("control"))
    with pytest.raises(Refusal, match="already a series"):
        whole_series(Split(document), 1).renamed(document, Heading("control"))
    document = shared_axis(document, axis_columns(Split(document))[1]).renamed(document, Heading("Signal", "mV"))
    save_project(Project(document), tmp_path / "a.tugfit")
    opened = open_project(tmp_path / "a.tugfit").document
    assert [each.name for each in series_of(opened)][:2] == ["counts, control", "counts, b"]
    assert common_title(axis_columns(Split(opened))[1]) == "Signal (mV)"

    repeats = table(outputs=("counts", "other"), replicates=("v", "v"))
    repeats = whole_series(Split(repeats), 0).renamed(repeats, Heading("Rate", "1/s"))
    assert fit_document(Split(repeats)[0]).output.title == "Rate (1/s)"


def test_the_next_file_takes_the_names_but_keeps_another_unit_that_it_states(tmp_path, capsys):
    document, y = edits.with_column(table(kind="custom", terms="t^2", group="kind"), "ln(counts)")
    document = renamed(renamed(edits.change_fit(document, y=y), "t", "Time", "sec"), "counts", "N", "Bq")
    document = renamed(document, "ln(N)", "Log")
    document = whole_series(Split(document), 0).renamed(document, Heading("control"))
    save_project(Project(document), tmp_path / "a.tugfit")
    for header, unit in ("t (s)", "sec"), ("t (min)", "min"), ("Time", "sec"):
        (tmp_path / "next.csv").write_text(text_of(f"{header},counts,other,err"))
        assert run([str(tmp_path / "next.csv"), "--like", str(tmp_path / "a.tugfit"), "--json"], None) == 0
        fit = json.loads(capsys.readouterr().out)["fits"][0]
        assert (fit["x"], fit["y"], fit["series"], fit["units"]) == (["Time"], "Log", "control", {"Time": unit})
        assert [each["value"] for each in fit["coefficients"]] == pytest.approx(values(document)[0])


def test_a_channel_that_was_chosen_in_brackets_can_be_renamed():
    document, y = edits.with_column(table("t,CH,1,err"), "[1]")
    assert renamed(edits.change_fit(document, y=y), "1", "Volts").fit.y == "[Volts]"


def test_the_command_does_not_save_over_names(tmp_path, capsys):
    data, project = tmp_path / "data.csv", tmp_path / "a.tugfit"
    data.write_text(text_of())
    save_project(Project(renamed(table(), "t", "Time")), project)
    assert run([str(data), "--save", str(project)], None) != 0
    assert "would be lost" in capsys.readouterr().err and "Time" in open_project(project).document.names


def test_a_renamed_run_keeps_its_own_x():
    document = renamed(renamed(table("t1,v1,t2,v2"), "t1", "Time", "s"), "v2", "Speed")
    assert outputs_settings(document, ("Speed",))["x"] == ("t2",)


def test_a_file_that_is_added_finds_its_renamed_columns():
    first = renamed(renamed(table(), "other", "Speed"), "t", "Time", "sec")
    both = with_series_added(first, replace(table(), source=replace(first.source, name="next.csv")))
    assert both.column("Speed").values.array.tolist() == 2 * ROWS[:, 2].tolist()
