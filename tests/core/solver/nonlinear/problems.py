"""Random problems of ordinary shapes, in random units."""

import zlib

import numpy as np

from tests.core.solver.nonlinear.support import function_of, sample_of


class Draw:
    """x runs over `span` from `start`, and y is of about `size`."""

    def __init__(self, random, count):
        self.count, self.between = count, random.uniform
        self.span, self.size, self.start = 10 ** random.uniform(-6, 6), 10 ** random.uniform(-6, 6), 0.0
        self.sign = lambda: random.choice([-1, 1])

    def about(self, low, high):
        return low * (high / low) ** self.between(0, 1)

    def length(self, low, high):
        return self.span * self.about(low, high)

    def place(self, low=0.15, high=0.85):
        return self.start + self.span * self.between(low, high)

    def height(self):
        return self.size * self.about(0.4, 2)

    def level(self):
        return self.size * self.between(-3, 3)

    def period(self):
        return self.span / self.about(1.5, min(self.count / 5, 400))

    def narrow(self):
        return self.length(2 / self.count, max(0.03, 3 / self.count))


# The formula; whether x starts at 0, may lie far from it, or is spaced by ratios; and the true values.
SHAPES = {
    "decay": ("A*exp(-x/tau) + c", "zero", lambda d: [d.sign() * d.height(), d.length(0.04, 1), d.level()]),
    "growth": ("A*exp(k*x)", "zero", lambda d: [d.height(), 1 / d.length(0.15, 2)]),
    "two decays": ("A*exp(-x/s) + B*exp(-x/t) + c", "zero", lambda d: [
        d.height(), d.length(0.03, 0.08), d.sign() * d.height(), d.length(0.25, 0.8), d.level()]),
    "sine": ("A*sin(w*x + p) + c", "far", lambda d: [d.height(), 6.28 / d.period(), d.between(-3, 3), d.level()]),
    "damped sine": ("A*exp(-x/tau)*cos(2*pi*x/T + p) + c", "zero", lambda d: [
        d.height(), d.length(0.15, 2), d.period(), d.between(-3, 3), d.level()]),
    "two sines": ("A*sin(u*x + p) + B*sin(v*x + q)", "zero", lambda d: [
        d.height(), 6.28 / d.period(), d.between(-3, 3), d.height(), 6.28 / d.period(), d.between(-3, 3)]),
    "logistic": ("K/(1 + exp(-r*(x - m))) + c", "far", lambda d: [
        d.height(), d.sign() / d.length(0.02, 0.2), d.place(), d.level()]),
    "hill": ("V*x^n/(K^n + x^n)", "ratios", lambda d: [d.height(), d.about(0.6, 4), d.length(0.005, 0.3)]),
    "dose-response": ("b + (t - b)/(1 + (E/x)^h)", "ratios", lambda d: [
        0.1 * d.level(), d.size + d.height(), d.length(0.005, 0.2), d.sign() * d.about(0.6, 3)]),
    "narrow peak": ("A*exp(-(x - m)^2/(2*s^2)) + c", "far", lambda d: [
        d.sign() * d.height(), d.place(), d.narrow() / 2, d.level()]),
    "wide peak": ("A/(1 + ((x - m)/g)^2) + c", "far", lambda d: [
        d.height(), d.place(), d.length(0.03, 0.5), d.level()]),
    "two peaks": ("A*exp(-((x - m)/s)^2) + B*exp(-((x - n)/t)^2) + c", "far", lambda d: [
        d.height(), d.place(0.2, 0.45), d.length(0.04, 0.15), d.height(), d.place(0.55, 0.8), d.length(0.04, 0.15),
        d.level()]),
    "power": ("a*x^b + c", "ratios", lambda d: [d.height() / d.span ** (b := d.between(-1, 3)), b, d.level()]),
    "rational": ("(a + b*x)/(1 + c*x + d*x^2)", "zero", lambda d: [
        d.height(), d.height() / d.length(0.05, 1), 1 / d.length(0.2, 2), d.length(0.1, 0.7) ** -2]),
}  # fmt: skip
# The search was not adjusted to these.
UNTUNED_SHAPES = {
    "weibull": ("A*(1 - exp(-(x/l)^k))", "zero", lambda d: [d.height(), d.length(0.15, 0.7), d.about(0.7, 5)]),
    "tanh step": ("a*tanh((x - m)/w) + b*x + c", "far", lambda d: [
        d.height(), d.place(), d.length(0.02, 0.15), d.level() / d.span / 3, d.level()]),
    "log-normal": ("A/x*exp(-(ln(x) - m)^2/(2*s^2))", "ratios", lambda d: [
        d.height() * d.span, np.log(d.length(0.02, 0.3)), d.about(0.3, 1)]),
    "absorption": ("D*(exp(-e*x) - exp(-a*x))", "zero", lambda d: [
        d.height(), 1 / d.length(0.2, 0.8), 1 / d.length(0.03, 0.1)]),
    "planck": ("a/(x^5*(exp(b/x) - 1))", "ratios", lambda d: [d.height() * d.span**5, d.length(0.1, 1.5)]),
    "morse": ("D*(1 - exp(-a*(x - r)))^2 + c", "far", lambda d: [
        d.height(), 1 / d.length(0.15, 0.4), d.place(0.1, 0.25), d.level()]),
    "fano": ("A*(q + (x - m)/g)^2/(1 + ((x - m)/g)^2)", "far", lambda d: [
        d.height(), d.sign() * d.about(0.5, 3), d.place(), d.length(0.03, 0.15)]),
    "malus": ("A*cos(k*x - p)^2 + c", "zero", lambda d: [d.height(), 3.14 / d.period(), d.between(-1, 1), d.level()]),
    "gamma pulse": ("A*(x/t)^n*exp(-x/t)", "zero", lambda d: [d.height(), d.length(0.04, 0.15), d.about(1, 4)]),
    "wave packet": ("A*exp(-((x - m)/s)^2)*cos(w*x + p)", "zero", lambda d: [
        d.height(), d.place(0.3, 0.7), d.length(0.12, 0.3), 6.28 / d.period(), d.between(-3, 3)]),
}  # fmt: skip


def random_problem(name, seed):
    """The function, the points and the true values. x is even or random, and a third of the problems have weights."""
    formula, layout, truth = (SHAPES | UNTUNED_SHAPES)[name]
    random = np.random.default_rng([seed, zlib.crc32(name.encode())])
    draw = Draw(random, int(25 * 200 ** random.random() ** 1.5))
    places = np.linspace(0, 1, draw.count) if random.random() < 0.6 else np.sort(random.random(draw.count))
    if layout == "far" and random.random() < 0.5:
        draw.start = draw.sign() * draw.length(1, 1e4)
    x = draw.start + draw.span * (1e-3**places if layout == "ratios" else places)
    function, values = function_of(formula), np.array(truth(draw), float)
    curve = function((x,), values)
    uneven = random.uniform(0.3, 3, len(x)) if random.random() < 1 / 3 else np.ones(len(x))
    sigma = np.ptp(curve) * draw.about(0.002, 0.06) * uneven
    return function, sample_of(x, curve + random.normal(0, sigma), uneven**-2), values
