"""What is fixed or bounded stays with its peak when other peaks come and go."""

import numpy as np
import pytest

from core.document import edits
from core.errors import Refusal
from core.fitting.following import can_follow
from core.fitting.pipeline import fit_document
from core.models.peak_shapes import peaks_curve
from core.records import replace
from core.solver.nonlinear.numbering import numbered
from tests.core.fitting.support import fitted, table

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


@pytest.mark.parametrize("count", [None, 3])
def test_a_held_peak_that_leaves_the_data_passes_nothing_on(fixing, count):
    with pytest.raises(Refusal, match=r"Peak 2, at 14.99.*not among the 3 found"):
        values(replace(fixing("height2", 1.1), peaks=count), {5: 3, 35: 4, 45: 2})


def test_a_peak_beside_another_does_not_stand_in_for_a_held_one(fixing):
    with pytest.raises(Refusal, match="not among the 4 found"):
        values(fixing("height2", 1.1), {5: 3, 30: 1, 35: 4, 45: 2})


def test_no_peak_is_invented_to_reach_the_number_of_a_held_one(fixing):
    with pytest.raises(Refusal, match=r"Peak 4, at 44.99.*only 2"):
        values(fixing("height4", 2.2), {35: 4, 45: 2})


def test_a_peak_can_be_dragged_past_its_neighbour(fixing):
    assert centres(values(fixing("center1", 25), HEIGHTS))[0] == 25


def test_a_peak_added_while_there_is_no_fit_joins_those_last_seen(fixing):
    assert fixing("height4", 2.2).with_one_more(25, {}).peaks == 5


def test_a_fit_of_fewer_peaks_is_no_start_for_one_that_holds_a_later_peak(fixing):
    fewer = fit_document(spectrum({5: 3, 15: 1}))
    assert can_follow(fewer, edits.change_fit(fewer.document, model=fixing("height2", 1.1)))
    assert not can_follow(fewer, edits.change_fit(fewer.document, model=fixing("height4", 2.2)))


@pytest.mark.parametrize("added", [557, 643, 470])
def test_an_added_peak_leaves_the_others_where_they_are(added):
    x, places = np.linspace(400, 700, 600), (440, 490, 510, 570, 620, 665)
    peaks = np.array([(400, 900, 500, 250, 700, 300), places, (12, 15, 14, 20, 10, 14)]).T
    y = np.random.default_rng(0).poisson(peaks_curve(6).function()((x,), np.append(50, peaks)))
    found = fitted(x, y, kind="peaks", peaks=7, peak_at=(*places, added)).values[1:].reshape(-1, 3)
    for height, centre, _ in peaks:
        assert (np.abs(found[:, :2] - [height, centre]) < [0.2 * height, 1.5]).all(axis=1).any()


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
    held = [index for index, place in enumerate(places[: len(found)]) if place + 0.5 in found]
    order = numbered(found, places, held, ())
    assert sorted(order) == list(range(len(found)))
    assert [found[order[index]] - 0.5 for index in held] == places[held].tolist()
