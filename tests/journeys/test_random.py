"""Thousands of random gestures and commands raise nothing, and undoing them all restores the first document.

TUGFIT_TEST_SEED gives other runs.
"""

import os

import numpy as np
import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from core.errors import Refusal
from core.series.fits import fit_series
from core.series.split import Split
from tests.journeys.monkey import EXCLUDED, Monkey


def load_plain(user, x, y, z):
    user.load(x=x, y=y, z=z)


def load_log(user, x, y, z):
    """With dates, names, gaps, and σ carried through a formula."""
    lines = [
        f"2024-03-{1 + int(a):02} {int(a % 1 * 24):02}:00,s{n},{b},{c}"
        for n, (a, b, c) in enumerate(zip(x, y, z, strict=True))
    ]
    user.paste("\n".join(["when,name,y,z", *lines[:5], "2024-03-04 01:00,lost,,1", *lines[5:]]))
    user.choose(user.window.data.weighting, "Known σ")
    user.choose(user.window.data.y_column, "Formula…")
    user.answer("ln(y)")
    user.session.load(user.session.project)


def load_groups(user, x, y, z):
    run = np.arange(len(x)) % 3
    user.load(x=x, y=y + 3 * run, z=z, run=run)
    assert len(user.session.split) == 3


def load_runs(user, x, y, z):
    user.load(t1=x, y1=y, t2=x[::-1] + z, y2=y[::-1] + 1, t3=10 * z, y3=z * z)
    assert len(user.session.split) == 3


def load_triplicates(user, x, y, z):
    """Doses with a control at 0, under merged headings."""
    dose = np.r_[0, np.geomspace(0.01, 1000, len(x) - 1)]
    columns = [dose, *(9 * dose / (dose + ec50) + np.roll(z, k) for ec50 in (2, 8) for k in range(3))]
    user.paste("\n".join(["dose,wt,,,ko,,", *(",".join(f"{v:.4g}" for v in row) for row in np.transpose(columns))]))
    user.snatch_model("dose-response")
    user.session.load(user.session.project)
    assert len(user.session.split) == 2


def load_peaks(user, x, y, z):
    user.load(x=x, y=5 * np.exp(-((x - 4) ** 2)) + 3 * np.exp(-2 * (x - 6) ** 2) + z / 3, z=z)
    user.snatch_model("peaks")
    user.session.load(user.session.project)


def monkey_with(user, load, seed, count):
    seed += int(os.environ.get("TUGFIT_TEST_SEED", 0))
    random = np.random.default_rng(seed)
    x = random.uniform(0.5, 10, count)
    load(user, x, 3 + np.sin(x) + random.normal(0, 0.2, count), random.uniform(0.1, 1, count))
    return Monkey(user, seed, user.write("other.csv", x=x, y=np.cos(x), z=x / 10))


def assert_shows_the_fit_of_its_table(user):
    user.wait()
    try:
        fits = fit_series(Split(user.session.table))
        result, refusal = fits.results.get(user.session.active), fits.refusals.get(user.session.active)
    except Refusal as error:
        result, refusal = None, error
    values = [each.value for each in result.coefficients] if result else []
    np.testing.assert_array_equal(
        user.coefficients, values, f"{user.session.table.fit}\n{refusal=}\n{user.notice=} {user.session.gesture=}"
    )


def assert_all_is_undone(monkey):
    user = monkey.user
    monkey.dismiss_all()
    user.canvas.setFocus()
    while user.window.commands["undo"].isEnabled():
        QTest.keySequence(user.canvas, QKeySequence("Ctrl+Z"))
    assert user.session.table is monkey.first
    assert_shows_the_fit_of_its_table(user)


@pytest.mark.parametrize(
    ("load", "seed", "count", "steps"),
    [
        (load_plain, 1, 12, 600),
        (load_plain, 2, 60, 300),
        (load_plain, 3, 6000, 200),
        (load_log, 4, 25, 400),
        (load_groups, 5, 45, 300),
        (load_runs, 6, 12, 300),
        (load_triplicates, 7, 10, 200),
        (load_peaks, 8, 80, 200),
    ],
)
def test_random_use(user, load, seed, count, steps):
    monkey = monkey_with(user, load, seed, count)
    for step in range(steps):
        monkey.act()
        assert user.session.gesture or user.session.document is user.session.committed
        if step % 50 == 49:
            assert_shows_the_fit_of_its_table(user)
    assert_all_is_undone(monkey)


def test_every_command_is_run_or_else_excluded_with_a_reason(user):
    """In a random order. One that is not on offer gets work with series, a pin, a selection, an undo and a redo."""
    monkey = monkey_with(user, load_groups, 9, 24)
    start, origin = user.session.project, user.window.importing.origin
    paths, ran = [path for path in monkey.commands() if "open recent" not in path], set()
    monkey.random.shuffle(paths)
    for path in paths:
        action = monkey.commands().get(path)
        if not (action and action.isEnabled()) or user.session.table.source is not start.document.source:
            assert_all_is_undone(monkey)
            user.session.load(start)
            user.window.importing.origin = origin
            user.wait()
            user.keys("Ctrl+P", "]", "+", "X", "Ctrl+Z")
            action = monkey.commands()[path]
        assert action.isEnabled(), f"{path} cannot be reached"
        monkey.run(path[-1], action)
        monkey.dismiss_all()
        ran.add(path[-1])
    assert_all_is_undone(monkey)
    assert set(user.window.commands) - ran == set(EXCLUDED)
