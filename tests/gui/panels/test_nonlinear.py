"""The gallery, the formula field, and the numbers of a nonlinear model."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.document import edits
from core.fitting.pipeline import fit_document
from core.models import MODELS
from core.models.nonlinear import Jacobian
from tests.user import LEFT, PLAIN

TEXT = Qt.ItemDataRole.DisplayRole


def test_the_gallery_draws_every_model_and_leads_with_the_law(cooling):
    cooling.push("Custom")
    cooling.type(cooling.window.model.editor.field, "a/(x + b)")
    gallery = cooling.open_gallery()
    assert set(gallery.order) == set(MODELS) - {"custom"}
    assert gallery.cards[gallery.order[0]].text() == "★ Exponential"
    assert all(len(gallery.cards[kind].picture.points) == 40 for kind in gallery.order)
    assert len(gallery.cards["formula"].picture.curve)

    failed = gallery.cards["logarithm"]  # of 0
    assert (failed.note, len(failed.picture.curve)) == ("no fit", 0)
    assert "undefined in row 1" in failed.accessibleDescription()

    shown = gallery.cards["polynomial"].text()
    cooling.push(gallery.cards["polynomial"])
    assert not gallery.isVisible()
    assert shown == f"Polynomial, degree {len(cooling.coefficients) - 1}"
    assert len(cooling.coefficients) > 3


def test_the_card_under_the_pointer_stays_while_the_others_are_ranked(cooling):
    QTest.mouseClick(cooling.window.model.family.buttons["others"], LEFT)
    gallery = cooling.window.model.gallery
    pointed = gallery.order[5]
    gallery.cards[pointed].setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    cooling.wait()
    assert (gallery.order[0], gallery.order[5]) == ("exponential", pointed)


def test_a_model_can_be_chosen_before_there_are_points(user):
    user.pick_model("power")
    assert user.window.model.summary.formula.text() == "a*x^b"


def test_the_field_keeps_its_focus_and_its_ridge_as_terms_become_a_formula_and_back(cooling):
    cooling.set("ridge", 0.5)
    cooling.push("Custom")
    panel = cooling.window.model
    cooling.type(field := panel.editor.field, "A*exp(-t/tau) + c", enter=False)
    assert field.hasFocus() and field.text() == "A*exp(-t/tau) + c"
    assert cooling.coefficients == pytest.approx([60, 8, 20], rel=0.03)
    assert cooling.cells("coefficients", 0) == ["A", "tau", "c"]
    assert cooling.cells("coefficients", 3) == ["K", "s", "K"]
    assert not panel.settings["ridge"].isVisible() and not panel.switches["bayes"].isVisible()

    cooling.type(field, "sqrt(x); x", enter=False)
    assert field.hasFocus()
    assert (cooling.session.document.fit.model.kind, cooling.session.document.fit.ridge) == ("custom", 0.5)


def test_names_are_offered_while_typing(user):
    user.load(**{"time": np.arange(9.0), "y": np.arange(9.0) ** 2, "air flow": np.cos(np.arange(9))})
    user.push("Custom")
    editor = user.window.model.editor
    user.type(editor.field, "a*sq", enter=False)
    QTest.keyClick(editor.field, Qt.Key.Key_Tab)
    QTest.keyClicks(editor.field, "ti")
    QTest.keyClick(editor.field, Qt.Key.Key_Tab)
    QTest.keyClicks(editor.field, ") + b*ai")
    user.push("[air flow]")
    assert user.session.document.fit.model.typed == "a*sqrt(time) + b*[air flow]"


def test_a_named_model_opens_as_a_formula(decay):
    before = decay.coefficients
    decay.push(decay.window.model.summary.edit)
    assert decay.coefficients == pytest.approx(before)
    QTest.keyClicks(decay.window.model.editor.field, " + drift*x")
    decay.wait()
    assert len(decay.coefficients) == 4


def test_a_value_is_dragged_in_the_panel_and_freed_by_one_click(decay):
    table, free = decay.window.results.coefficients, decay.coefficients
    start, seen = decay.cell(table, 2, 1), []
    decay.press(start, plot=table)
    for right in 10, 20, 30:
        decay.move(start + QPoint(right, 0), table)
        seen.append(decay.coefficients)
    decay.release(start + QPoint(30, 0), table)
    assert (np.diff(seen, axis=0)[:, 2] > 0).all() and (np.diff(seen, axis=0)[:, 1] < 0).all()
    assert (decay.undo_name, decay.cells(table, 2, TEXT)[2]) == ("Undo fix c", "fixed")

    decay.click_cell(table, 2, 4)
    assert decay.coefficients == pytest.approx(free)
    before = decay.session.document
    decay.press(start := decay.cell(table, 2, 1), plot=table)
    decay.move(start + QPoint(30, 0), table)
    QTest.keyClick(table, Qt.Key.Key_Escape)
    decay.release(start, table)
    assert decay.session.document is before


def test_a_typed_value_that_leaves_no_fit_shows_no_result_and_a_way_out(user):
    user.example("Puromycin")
    table, free = user.window.results.coefficients, user.coefficients
    QTest.mouseDClick(table.viewport(), LEFT, PLAIN, user.cell(table, 1, 1))
    user.answer("-0,02")  # a pole at the first point
    assert not len(user.coefficients) and not user.window.handles.shown
    assert not user.window.results.derived.isVisible()
    assert user.window.model.constraints.buttons[0].text().endswith("Km = −0.02")
    user.push("Free all parameters")
    assert user.coefficients == pytest.approx(free)
    assert free == pytest.approx([212.68, 0.06412], rel=1e-4)  # Bates and Watts


def test_a_bound_holds_says_so_and_is_lifted(decay):
    table = decay.window.results.coefficients
    at = decay.cell(table, 1, 0)
    QApplication.sendEvent(
        table.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, table.mapToGlobal(at))
    )
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(menu.actions()[-1]).center())
    decay.answer("7:2")
    assert decay.dialog()
    decay.answer(":7")
    assert decay.coefficients[1] == 7 and "sits on its bound" in decay.notice
    decay.push("✕  tau ≤ 7")
    assert decay.coefficients[1] > 7.5


def test_profile_intervals_are_found_off_the_gui_thread(decay, monkeypatch):
    threads, profile = [], Jacobian.profile
    monkeypatch.setattr(
        Jacobian, "profile", lambda *given: threads.append(threading.current_thread()) or profile(*given)
    )
    decay.push("Intervals")
    decay.drag(start := decay.point(20), start + QPoint(0, -40))
    assert threads and threading.main_thread() not in threads
    ends = np.transpose([decay.cells("coefficients", 2), decay.cells("coefficients", 3)])
    assert ends == pytest.approx(
        np.array([each.interval for each in fit_document(decay.session.document).coefficients])
    )


def test_derived_quantities_are_typed_changed_and_go_with_their_model(decay):
    decay.push("Add…")
    decay.answer("rate = 1/tua")
    assert decay.dialog()
    decay.answer("rate = 1/tau")
    tau, error = decay.coefficients[1], decay.cells("coefficients", 2)[1]
    assert decay.cells("derived", 1) == pytest.approx([tau * np.log(2), 1 / tau])
    assert decay.cells("derived", 2) == pytest.approx([error * np.log(2), error / tau**2])
    decay.push("Poly")
    assert len(decay.coefficients) == 2 and not decay.window.results.derived.isVisible()


def test_slope_area_and_extremes_of_a_parabola(user):
    x = np.linspace(0, 6, 13)
    user.load(x=x, y=10 - (x - 2) ** 2)
    user.set("degree", 2)
    page = user.page("Predict")
    QTest.keyClicks(page.values, "5")
    user.wait()
    assert user.cells(page.table, 6) == pytest.approx([-6])
    user.push("Extremes")
    user.push("Area limits")
    user.answer("2:5")
    assert user.cells(page.table, 0) == ["Maximum", "Area"]
    assert user.cells(page.table, 1) == pytest.approx([10, 21])
    assert user.cells(page.table, 3)[0] == pytest.approx(2)
    assert user.cells("derived", 1) == pytest.approx([21])


def test_the_rest_of_the_window_works_with_a_nonlinear_model(decay):
    before = decay.coefficients
    decay.keys("Ctrl+P")
    decay.press(start := decay.point(25))
    for up in 60, 120:
        decay.move(start - QPoint(0, up))
        assert decay.coefficients == pytest.approx(fit_document(decay.session.document).values, rel=1e-4)
    decay.release(start - QPoint(0, up))
    assert decay.session.fitter.flagged.tolist() == [25]
    assert decay.session.what_if.ghost.values == pytest.approx(before, rel=0.01)
    decay.push("Robust")
    assert decay.coefficients == pytest.approx(before, rel=0.01)

    assert not decay.page("Compare").errors.isVisible()
    assert len(decay.cells(decay.page("Compare").pinned.table, 0)) == 2
    spectrum = decay.page("Matrices").spectrum
    decay.push("Singular values")
    assert spectrum.table.model().columnCount() == 2

    saved, robust = decay.save(), decay.coefficients
    decay.keys("Ctrl+N")
    decay.open(saved)
    assert decay.coefficients.tolist() == robust.tolist()


def test_the_fit_of_many_peaks_without_a_point_comes_from_a_worker(user):
    x = np.linspace(0, 40, 200)
    y = sum(np.exp(-((x - centre) ** 2) / 4) for centre in (5, 15, 25, 35))
    user.load(x=x, y=y + np.random.default_rng(0).normal(0, 0.02, 200) + 0.06 * (np.arange(200) == 75))
    user.session.change_fit("Change model", kind="peaks")
    user.wait()
    user.session.select(np.array([75]))
    assert user.session.what_if.ghost is None
    user.wait()
    without = fit_document(edits.exclude(user.session.document, user.session.selection))
    assert user.session.what_if.ghost.values == pytest.approx(without.values, rel=1e-4, abs=1e-6)
