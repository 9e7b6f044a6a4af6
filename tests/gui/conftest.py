import numpy as np
import pytest


@pytest.fixture
def line(user):
    """The user, with twelve points near a line."""
    x = np.arange(1.0, 13)
    user.load(x=x, y=2 + 0.5 * x + np.random.default_rng(3).normal(0, 0.4, 12))
    return user


@pytest.fixture
def cooling(user):
    """The user, with forty points of a cooling curve, under the default model."""
    t = np.linspace(0, 30, 40)
    user.load(**{"t (s)": t, "T (K)": 20 + 60 * np.exp(-t / 8) + np.random.default_rng(5).normal(0, 0.5, 40)})
    return user


@pytest.fixture
def decay(cooling):
    """The same, fitted by A, tau and c."""
    cooling.session.change_fit("Change model", kind="exponential")
    cooling.wait()
    return cooling


@pytest.fixture
def crowd(user):
    """The user, with so many points that they are an image. Row 4321 is far above the rest."""
    random = np.random.default_rng(4)
    x = random.uniform(0, 10, 150_000)
    y = x + random.normal(0, 0.3, len(x))
    x[4321], y[4321] = 2, 9
    user.load(x=x, y=y)
    return user
