"""What is fixed or bounded stays with its peak when other peaks come and go."""

import numpy as np
import pytest

from core.document import edits
from core.errors import Refusal
from core.fitting.pipeline import fit_document
from core.records import replace
from core.solver.nonlinear.numbering import claims, numbered
from tests.core.fitting.support import table

X = np.linspace(0, 50, 300)
HEIGHTS = {5: 3, 15: 1, 35: 4, 45: 2}


def spectrum(heights):
    y = sum(height * np.exp(-((X - centre) ** 2) / 4) for centre, height in heights.items())
    return table(X, y + np.random.default_rng(0).normal(0, 0.03, len(X)), kind="peaks")


def values(model, heights):
    result = fit_document(edits.change_fit(spectrum(heights), model=model))
    return {each.name: each.value for each in result.coefficients}


def centres(found):
    return [round(value) for name, value in found.items() if name.startswith("center")]


@pytest.fixture(scope="module")
def fixing():
    model = spectrum(HEIGHTS).fit.model
    before = values(model, HEIGHTS)
    return lambda name, value: model.fixing(name, value).keeping_names(before)


def test_a_held_peak_keeps_its_number_when_another_comes(fixing):
    found = values(fixing("height4", 2.2), HEIGHTS | {25: 1})
    assert (centres(found), found["height4"]) == ([5, 15, 25, 45, 35], 2.2)


def test_a_held_peak_keeps_its_number_when_another_goes(fixing):
    found = values(fixing("height2", 1.1), {15: 1, 35: 4, 45: 2})
    assert (centres(found), found["height2"]) == ([35, 15, 45], 1.1)


@pytest.mark.parametrize("count", [None, 4])
def test_a_held_peak_that_leaves_the_data_takes_no_other_with_it(fixing, count):
    model = replace(fixing("height2", 1.0), peaks=count)
    document = edits.exclude(spectrum(HEIGHTS), np.flatnonzero(np.abs(X - 15) < 5))
    found = fit_document(edits.change_fit(document, model=model)).values[1:].reshape(-1, 3)
    assert found[[0, 2, 3], :2] == pytest.approx(np.array([[3, 5], [4, 35], [2, 45]]), abs=0.05)
    assert abs(found[1, 1] - 15) < 5


def test_too_few_peaks_for_the_held_one_are_refused(fixing):
    with pytest.raises(Refusal, match=r"Peak 2, at 14.99.*not among the best 3"):
        values(replace(fixing("height2", 1.1), peaks=3), HEIGHTS)


def test_adding_a_peak_keeps_what_is_fixed(fixing):
    model = fixing("height4", 2.2)
    found = values(model.with_one_more(25, values(model, HEIGHTS)), HEIGHTS | {25: 0.3})
    assert (centres(found), found["height4"]) == ([5, 15, 25, 45, 35], 2.2)


def test_with_no_peak_held_they_are_numbered_along_x_again(fixing):
    model = fixing("height4", 2.2)
    assert fixing("c0", 0).numbered_at == model.freed().numbered_at == ()
    assert centres(values(model.fixing("height4", None).keeping_names({}), HEIGHTS | {25: 1})) == [5, 15, 25, 35, 45]


def test_a_fixed_centre_is_where_its_peak_is_looked_for(fixing):
    assert fixing("center2", 18).numbered_at[1] == 18


@pytest.mark.parametrize("seed", range(20))
def test_every_peak_gets_one_number_and_those_that_stay_keep_theirs(seed):
    random = np.random.default_rng(seed)
    spots = random.permutation(12) * 10.0
    places = spots[: random.integers(9)]
    found = random.permutation(spots)[: random.integers(9)] + 0.5
    order = numbered(found, claims(found, places))
    assert sorted(order) == list(range(len(found)))
    for place, peak in zip(places, order, strict=False):
        assert place + 0.5 not in found or found[peak] == place + 0.5
