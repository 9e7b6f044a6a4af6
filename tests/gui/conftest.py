import numpy as np
import pytest


@pytest.fixture
def line(user):
    """The user, with twelve points near a line."""
    x = np.arange(1.0, 13)
    user.load(x=x, y=2 + 0.5 * x + np.random.default_rng(3).normal(0, 0.4, 12))
    return user


@pytest.fixture
def crowd(user):
    """The user, with so many points that they are an image. Row 4321 is far above the rest."""
    random = np.random.default_rng(4)
    x = random.uniform(0, 10, 150_000)
    y = x + random.normal(0, 0.3, len(x))
    x[4321], y[4321] = 2, 9
    user.load(x=x, y=y)
    return user
