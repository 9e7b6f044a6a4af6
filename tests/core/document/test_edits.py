from datetime import datetime

import numpy as np
import pytest

from core.document import edits, history
from core.document.changes import changes_of
from core.document.column import Clock, Column
from core.document.document import Document
from core.document.history import History
from core.document.naming import likely_sigma
from core.document.settings import Fit
from core.errors import Refusal
from core.records import replace


def table(fit=None, **columns):
    return Document.of([Column.of(name, np.array(v, float)) for name, v in columns.items()], fit or Fit())


def rows(*numbers):
    return np.array(numbers)


def test_a_moved_point_keeps_its_measured_value_and_can_be_restored():
    moved = edits.set_values(table(x=[1, 2, 3], y=[4, 5, 6]), rows(1), {"y": 9})
    assert (moved.column("y").values[1], moved.column("y").measured[1]) == (9, 5)
    assert str(changes_of(moved)) == "1 moved"
    assert not changes_of(edits.restore(edits.scale_weights(moved, rows(1), 3), rows(1)))


def test_a_formula_column_follows_its_source():
    document, name = edits.with_column(table(x=[1, 2], y=[3, 4]), "y^2")
    document = edits.add_rows(edits.set_values(document, rows(0), {"y": 5}), 1, {"x": 3, "y": 6})
    assert document.column(name).values.array.tolist() == [25, 16, 36]
    assert edits.untouched(document).column(name).values.array.tolist() == [9, 16]


@pytest.mark.parametrize(("wanted", "unit"), [("T^2", "s²"), ("1/T", "1/s"), ("v^3", "(m/s)³"), ("ln(T)", "")])
def test_simple_formulas_have_units(wanted, unit):
    document = Document.of([Column.of("T", np.ones(2), unit="s"), Column.of("v", np.ones(2), unit="m/s")], Fit())
    assert edits.with_column(document, wanted)[0].column(wanted).unit == unit


@pytest.mark.parametrize(
    ("wanted", "target", "source"),
    [("y^2", 9, -3), ("ln(-y)", -20, -np.exp(-20)), ("1/y", -1e3, -1e-3), ("y/x", 5, 10), ("y^2", -1, np.nan)],
)
def test_a_source_follows_its_formula_column(wanted, target, source):
    document, name = edits.with_column(table(x=[1, 2], y=[-1, -4]), wanted)
    moved = edits.set_values(document, rows(1), {name: target})
    added = edits.add_rows(document, 1, {"x": 2, name: target})
    np.testing.assert_allclose([moved.column("y").values[1], added.column("y").values[2]], source, rtol=1e-12)
    assert moved.column(name).values[1] == target
    assert not changes_of(edits.restore(moved, rows(1)))


def test_a_new_point_gets_a_typical_sigma():
    document = table(Fit(weighting="sigma", weight_column="s"), x=[1, 2, 3], y=[1, 2, 3], s=[0.1, 0.2, 5])
    assert edits.add_rows(document, 1, {"x": 4, "y": 4}).column("s").values[3] == 0.2


def test_weights_that_go_up_and_down_again_are_untouched():
    document = table(x=[1], y=[1])
    for factor in [2**0.5] * 3 + [2**-0.5] * 3:
        document = edits.scale_weights(document, rows(0), factor)
    assert not changes_of(document)


def test_reasons_belong_to_their_rows_and_a_deleted_row_stays_deleted():
    document = edits.delete(table(x=[1, 2, 3], y=[1, 2, 3]), rows(2))
    document = edits.exclude(edits.exclude(document, rows(0, 2), "spilt"), rows(1), "cold")
    assert [document.reason(row) for row in range(3)] == ["spilt", "cold", ""]
    assert str(changes_of(edits.include(document, rows(0, 1, 2)))) == "1 deleted"


def test_settings_carry_over_by_name_with_their_formulas():
    template, name = edits.with_column(table(t=[1, 2], n=[3, 4]), "ln(n)")
    template = replace(template, fit=Fit(x=("t",), y=name).with_changes(degree=2))
    fitted = edits.apply_settings(table(N=[1, 1], other=[0, 0], T=[5, 6]), template)
    assert (fitted.fit.x, fitted.fit.model.degree) == (("T",), 2)
    assert fitted.column(fitted.fit.y).values.array.tolist() == [0, 0]
    with pytest.raises(Refusal, match="no column “t”"):
        edits.apply_settings(table(a=[1], b=[2]), template)


def test_settings_carry_over_in_the_unit_of_time_that_they_were_made_for():
    def log(unit):
        times = Column.of("x", np.array([0.0, 120]), clock=Clock(datetime(2024, 1, 1), unit), unit=unit)
        return Document.of([times, Column.of("y", np.zeros(2))], Fit())

    assert edits.apply_settings(log("min"), log("h")).column("x").values.array.tolist() == [0, 2]


def test_history_names_its_steps_and_merges_a_burst():
    first = table(x=[1], y=[1])
    steps = History(first)
    for merge in (False, True):
        steps.push("Weight point", edits.scale_weights(steps.document, rows(0), 2), merge)
    assert (steps.undo_name, steps.document.weight[0]) == ("Weight point", 4)
    steps.undo()
    assert (steps.document, steps.undo_name, steps.redo_name) == (first, "", "Weight point")


def test_history_forgets_the_oldest_steps_past_its_memory_limit(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 1_000_000)
    steps = History(table(x=np.zeros(100_000), y=np.zeros(100_000)))
    for number in range(100):
        steps.push("Move", edits.set_values(steps.document, rows(0), {"y": number + 1}))
    while steps.undo_name:
        steps.undo()
    assert 65 < steps.document.column("y").values[0] < 75  # 32 kB a step


def test_the_memory_of_a_step_counts_all_of_very_many_columns(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 10_000_000)
    steps = History(table(x=np.zeros(100), y=np.zeros(100), **{f"c{n}": np.zeros(100) for n in range(2498)}))
    for _ in range(8):
        steps.push("Add", edits.add_rows(steps.document, 1, {"x": 1, "y": 1}))
    while steps.undo_name:
        steps.undo()
    assert len(steps.document) == 104  # over 2 MB a step, so four are kept


@pytest.mark.parametrize(("weight", "factor", "scaled"), [(1e6, 2, 1e6), (1e6, 0.5, 5e5), (0, 0.5, 0), (0, 2, 2e-4)])
def test_a_weight_never_moves_the_wrong_way(weight, factor, scaled):
    document = edits.set_weights(table(x=[1], y=[1]), rows(0), weight)
    assert edits.scale_weights(document, rows(0), factor).weight[0] == scaled


def test_values_typed_into_a_new_column_are_no_change_to_measured_data():
    columns = [Column.of("x", np.arange(3.0)), Column.of("y", np.arange(3.0))]
    document, name = edits.with_filled_column(Document.of(columns, Fit()), "σ", 1.0)
    document = edits.set_values(document, np.array([1]), {name: 0.2})
    assert not changes_of(document)
    assert edits.restore(document, np.array([1])).column(name).values[1] == 0.2
    assert changes_of(edits.set_values(document, np.array([1]), {"y": 5})).moved.tolist() == [1]


def test_only_a_column_without_a_name_is_found_by_its_place():
    def template(y):
        return Document.of([Column.of("t", np.ones(2)), Column.of(y, np.ones(2))], Fit(("t",), y))

    new = table(t=[1, 2], flow=[3, 4])
    assert edits.apply_settings(new, template("column 2")).fit.y == "flow"
    with pytest.raises(Refusal, match="no column “Column pressure”"):
        edits.apply_settings(new, template("Column pressure"))


@pytest.mark.parametrize(("place", "offered"), [(999, "sigma"), (1000, "")])
def test_only_the_first_thousand_columns_are_searched_for_sigma(place, offered):
    names = ["x", "y", *(f"c{number}" for number in range(2, place)), "sigma"]
    assert likely_sigma(Document.of([Column.of(name, np.ones(3)) for name in names], Fit())) == offered


def test_an_added_row_leaves_the_columns_that_it_has_no_value_in_unedited():
    document = Document.of([Column.of(name, np.ones(3)) for name in ("x", "y", "other")], Fit())
    assert [column.name for column in edits.add_rows(document, 1, {"x": 2, "y": 3}).edited] == ["x", "y"]
