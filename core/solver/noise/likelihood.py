"""The restricted likelihood (REML) of independent noise whose variances are known up to a factor.

Scores are log-likelihoods less a handicap, so that every account of the noise is measured on one scale.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.progress import checkpoint
from core.records import Record

# The gain in log-likelihood that counts as clear evidence. Luck brings it to one parameter once in 200 times.
CLEAR = 3.3
PER_PARAMETER = 1.0  # the handicap of each further parameter, as in AIC
FEWEST_DOF = 4  # with fewer, no evidence is clear
_LEAST_SLACK = 1e-9  # of 1 − h, which is divided by


class WeightedFit(Record, eq=False):
    variances: Floats
    coefficients: Floats
    residuals: Floats
    slack: Floats  # 1 − leverage: each residual's share of a degree of freedom
    log_determinant: float

    @classmethod
    def of(cls, design: Floats, target: Floats, variances: Floats) -> "WeightedFit":
        checkpoint()
        root = variances**-0.5
        q, r = np.linalg.qr(design * root[:, None])
        coefficients = np.linalg.solve(r, q.T @ (target * root))
        slack = np.maximum(1 - np.einsum("ij,ij->i", q, q), _LEAST_SLACK)
        log_determinant = np.log(variances).sum() + 2 * np.log(np.abs(r.diagonal())).sum()
        return cls(variances, coefficients, target - design @ coefficients, slack, float(log_determinant))

    @property
    def dof(self) -> int:
        return len(self.residuals) - len(self.coefficients)

    @cached_property
    def sse(self) -> float:
        return max(float(self.residuals**2 @ (1 / self.variances)), np.finfo(float).tiny)

    @property
    def factor(self) -> float:
        """By which the variances are to be multiplied."""
        return self.sse / self.dof

    @property
    def log_likelihood(self) -> float:
        return -(self.log_determinant + self.dof * math.log(self.sse)) / 2


class Candidates(NamedTuple):
    """Rows of variances, in the forms that their likelihoods take."""

    logarithms: Floats
    inverses: Floats

    @classmethod
    def of(cls, variances: Floats) -> "Candidates":
        return cls(np.log(variances), 1 / variances)

    def log_likelihoods(self, squares: Floats, slack: Floats) -> Floats:
        """With the curve held. Refitting and choosing in turn converges to REML."""
        return np.asarray(-(self.logarithms @ slack + slack.sum() * np.log(self.inverses @ squares)) / 2)


def excess_gain(sse: float, dof: float, other_sse: float, other_dof: float) -> float:
    """The log-likelihood gained by giving the first sum of squares a larger variance than the other: an F test."""
    if min(dof, other_dof, other_sse) <= 0 or sse / dof <= other_sse / other_dof:
        return 0.0
    pooled = (sse + other_sse) / (dof + other_dof)
    return (dof * math.log(pooled * dof / sse) + other_dof * math.log(pooled * other_dof / other_sse)) / 2


def satterthwaite_dof(shares: Floats, gradients: Floats, slack: Floats) -> Floats:
    """The degrees of freedom of sums of estimated variances, one sum for each column of `shares`.

    `gradients` are those of the variances' logarithms in their parameters, (variances, parameters).
    """
    information = gradients.T @ (gradients * slack[:, None])
    pulls = gradients.T @ (shares / shares.sum(axis=0))
    return np.asarray(1 / np.einsum("ij,ij->j", pulls, np.linalg.pinv(information, hermitian=True) @ pulls))


def leading_directions(design: Floats, least: float) -> tuple[Floats, Floats]:
    """Orthonormal columns for the design's singular values above `least`, and the matrix that makes them from it."""
    left, sizes, right = np.linalg.svd(design, full_matrices=False)
    kept = sizes > least
    return left[:, kept], right[kept].T / sizes[kept]
