import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from core.document import edits
from core.document.changes import changes_of
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.states import for_new_outputs
from core.errors import Refusal
from core.files.project import Project, open_project, save_project
from core.fitting.pipeline import fit_document
from core.fitting.points import sample_of
from core.records import replace
from core.series.fits import fit_series
from core.series.groups import MAX_SERIES
from core.series.replicates import lack_of_fit, replicates_of
from core.series.split import Split
from core.series.suggestion import differing_groups, suggested_series
from tests.core.series.tables import decays, read, stacked

WIDE = "g,n,t,u,a,b,c,d\n" + "".join(
    f"{'pq'[k % 2]},{k % 3},{k},{k + 0.5},{k * k},{9 - k},{k % 4 + 1},{2 * k + 1}\n" for k in range(1, 13)
)
LAYOUTS = {
    "text groups": {"group": "g"},
    "numbered groups": {"group": "n"},
    "outputs": {"outputs": ("a", "b", "c")},
    "pairs": {"outputs": ("a", "b"), "own_x": ("t", "u")},
    "replicates": {"outputs": ("a", "b", "c", "d"), "replicates": ("A", "A", "C", "C")},
    "everything": {"outputs": ("a", "b", "c"), "own_x": ("t", "u", "t"), "replicates": ("A", "A", "c"), "group": "g"},
}


def points(document):
    used = sample_of(document, document.fit).used()
    return np.array([used.x[0], used.y, used.w]).tolist(), str(changes_of(document))


def random_edit(document, random):
    rows, (x,), y = np.array([random.integers(len(document))]), document.fit.x, document.fit.y
    place = {x: random.uniform(1, 9), y: random.normal()}
    return [
        lambda: edits.set_values(document, rows, place),
        lambda: edits.exclude(document, rows, f"reason {random.integers(3)}"),
        lambda: edits.include(document, rows),
        lambda: edits.scale_weights(document, rows, 2),
        lambda: edits.add_rows(document, 1, place),
        lambda: edits.delete(document, rows),
        lambda: edits.restore(document, rows),
    ][random.integers(7)]()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edit_changes_its_own_series_alone_and_survives_a_project(layout, tmp_path):
    random, split = np.random.default_rng(1), Split(read(WIDE, x=("t",), y="a", **LAYOUTS[layout]))
    earlier = [split.table]
    for _ in range(60):
        index, wanted = random.integers(len(split)), list(map(points, split))
        edited = random_edit(split[index], random)
        wanted[index], split = points(edited), split.edited(index, edited)
        assert list(map(points, split)) == list(map(points, Split(split.table))) == wanted
        earlier = [*earlier[-3:], split.table]
        undone = split.changed_to(earlier[0])
        assert list(map(points, undone)) == list(map(points, Split(earlier[0])))
    save_project(Project(split.table), tmp_path / "a.tugfit")
    assert list(map(points, Split(open_project(tmp_path / "a.tugfit").document))) == wanted


def test_a_y_keeps_its_exclusions_and_gives_them_to_no_other():
    def chosen(document, **changes):
        return for_new_outputs(edits.change_fit(edits.with_column(document, changes["y"])[0], **changes), document.fit)

    first = edits.set_values(edits.exclude(read(WIDE, x=("t",), y="a"), np.array([2])), np.array([0]), {"a": 7.0})
    assert points(chosen(first, y="ln(a)"))[1] == "1 excluded and 1 moved"
    other = chosen(first, y="b")
    assert not changes_of(other)
    assert points(chosen(other, y="a")) == points(first)
    logarithm = chosen(other, y="ln(a)")
    assert logarithm.column("ln(a)").values[0] == np.log(7)
    both = chosen(other, y="a", outputs=("a", "b"))
    assert list(map(points, Split(both))) == [points(first), points(other)]
    assert points(chosen(both, y="a", outputs=())) == points(first)


def test_groups_named_on_their_first_row_only():
    split = Split(read("g,x,y\na,1,1\n,2,2\n,3,4\nb,1,0\n,2,1\n,3,1\n", x=("x",), y="y", group="g"))
    assert [(each.name, each.rows.tolist()) for each in split.series] == [("a", [0, 1, 2]), ("b", [3, 4, 5])]
    grown = split.edited(0, edits.add_rows(split[0], 1, {"x": 4.0, "y": 8.0})).table
    reread = replace(grown, columns=tuple(map(replace, grown.columns)))
    assert [each.rows.tolist() for each in Split(reread).series] == [[0, 1, 2, 6], [3, 4, 5]]


def test_a_series_that_is_refused_names_the_rows_of_the_table():
    runs = [(np.array([1.0, 2, 3]), np.array([1.0, 2, 4])), (np.array([1.0, 0, 3]), np.array([1.0, 2, 4]))]
    fits = fit_series(Split(stacked(runs, weighting="1/x")))
    assert list(fits.results) == [0]
    assert "row 5." in fits.refusals[1]


def test_the_limit():
    values = np.arange(MAX_SERIES + 1.0)
    with pytest.raises(Refusal, match="5,000 series"):
        Split(Document.of([Column.of("x", values), Column.of("y", values)], Fit(group="x")))


def test_lack_of_fit_and_means():
    x = np.repeat([1.0, 2, 3, 4, 5], [3, 2, 3, 1, 3])
    y = x**1.5 + np.random.default_rng(0).normal(0, 0.2, len(x))
    result = fit_document(Document.of([Column.of("x", x), Column.of("y", y)], Fit()))
    sets = [y[x == each] for each in np.unique(x)]
    pure = sum(np.sum((each - each.mean()) ** 2) for each in sets)
    f = (np.sum((y - np.polyval(np.polyfit(x, y, 1), x)) ** 2) - pure) / 3 / (pure / 7)
    test, found = lack_of_fit(result), replicates_of(result.sample)
    assert_allclose([test.f, *test.df, test.p], [f, 3, 7, stats.f.sf(f, 3, 7)])
    assert_allclose(found.bars("SD")[[0, 1]], [each.std(ddof=1) for each in sets[:2]])
    assert_allclose([found.mean[2], found.bars("SEM")[2]], [sets[2].mean(), stats.sem(sets[2])])


def test_only_groups_that_differ_are_found():
    found = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        xs = [np.sort(random.uniform(0, 10, 12)) for _ in range(3)]
        alike = [(x, 6 * np.exp(-x / 3) + random.normal(0, 0.1, 12)) for x in xs]
        shifted = [(x, y + k) for k, (x, y) in enumerate(alike)]
        stretches = [(x + 10 * k, np.sin(x + 10 * k)) for k, x in enumerate(xs)]
        found.append([differing_groups(stacked(runs, group="")) for runs in (alike, shifted, stretches)])
    assert found == [["", "g", ""]] * 40


def columns(header, *values):
    return header + "\n" + "".join(",".join(f"{v:.3f}" for v in row) + "\n" for row in zip(*values, strict=True))


def test_what_a_table_opens_as():
    (t1, y1), _, _, (t2, y2) = decays(4)
    noise = np.random.default_rng(0).normal(0, 0.1, (6, len(t1)))
    pairs = suggested_series(read(columns("t1,y1,t2,y2", t1, y1, t2, y2)))
    assert (pairs["outputs"], pairs["own_x"]) == (("y1", "y2"), ("t1", "t2"))
    assert suggested_series(read(columns("S,v1,v2,v3", t1, *(y1 + noise[:3]))))["replicates"] == ("v",) * 3
    assert suggested_series(read(columns("S,rate,,", t1, *(y1 + noise[:3]))))["replicates"] == ("rate",) * 3
    assert len(set(suggested_series(read(columns("S,A,B,C", t1, *(y1 + noise[:3]))))["replicates"])) == 1
    assert suggested_series(read(columns("S,A,B,C", t1, y1, 2 * y1, y2))) == {}
    sets = columns("S,wt 1,wt 2,mutant 1,mutant 2", t1, *(y1 + noise[:2]), *(y1 / 2 + noise[2:4]))
    assert suggested_series(read(sets))["replicates"] == ("wt", "wt", "mutant", "mutant")
    assert suggested_series(read(columns("t,A1,A2,B1,B2", t1, y1, 2 * y1, y2, 3 * y2))) == {
        "outputs": ("A1", "A2", "B1", "B2")
    }
    assert suggested_series(read(columns("t,speed,height,mass", t1, y1, t2, y2))) == {}
    assert suggested_series(read(columns("t,y", np.r_[t1, t1], np.r_[y1, y2]))) == {"group": "block"}


def test_every_point_of_a_series_can_move_when_y_is_a_formula():
    table, y = edits.with_column(read("g,x,y\na,1,2\na,2,3\nb,1,4\nb,2,5", group="g"), "ln(y)")
    split = Split(edits.change_fit(table, y=y))
    moved = edits.set_values(split[1], np.arange(2), {"x": [7, 8], y: np.log([6, 9])})
    table = split.edited(1, moved).table
    assert_allclose([table.column(name).values.array for name in "xy"], [[1, 2, 7, 8], [2, 3, 6, 9]])
