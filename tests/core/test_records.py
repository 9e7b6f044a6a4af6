from abc import abstractmethod
from functools import cached_property

import pytest

from core.document.settings import Fit
from core.errors import Refusal
from core.records import Record, replace


class Shape(Record):
    size: float

    @abstractmethod
    def corners(self): ...

    @cached_property
    def made_once(self):
        return object()


class Square(Shape):
    def corners(self):
        return 4


def test_a_record_is_immutable_and_may_be_abstract():
    with pytest.raises(TypeError, match="abstract"):
        Shape(1)
    with pytest.raises(AttributeError):
        Square(1).size = 2


def test_a_changed_copy_has_nothing_cached_and_is_checked_again():
    square = Square(1)
    assert square.made_once is square.made_once is not replace(square, size=2).made_once
    assert square == Square(1)
    with pytest.raises(Refusal):
        replace(Fit(), level=2)


def test_fits_that_differ_only_in_their_earlier_models_are_equal():
    fit = Fit().with_changes(degree=4).with_changes(kind="fourier")
    assert fit.earlier_models
    assert {fit} == {replace(fit, earlier_models=())} != {replace(fit, robust=True)}
