"""Each penalty in Tikhonov's standard form: coefficients c = free·a + spread·b, at a cost of ‖b‖²."""

from functools import lru_cache

import numpy as np

from core.arrays import BLOCK, EPSILON, Floats
from core.errors import Refusal
from core.records import Record
from core.solver.basis import Basis
from core.solver.quadrature import gauss_legendre

PENALTIES = ("scaled", "plain", "curvature", "matrix")
# Penalties that leave the constant free and take the weights normalised to mean 1.
UNITLESS = ("scaled", "curvature")
_NODES, _NODES_AMONG_MANY, _MANY_KNOTS = 24, 8, 500  # of the curvature's quadrature, between two knots


class Objective(Record):
    """What is minimised besides the squared residuals, and whether the model has a constant. λ is given apart."""

    intercept: bool = True
    penalised: bool = False
    penalty: str = "scaled"
    gamma: tuple[tuple[float, ...], ...] = ()  # the matrix of the penalty "matrix"


LEAST_SQUARES = Objective()


class Penalty(Record, eq=False):
    free: Floats  # (terms, unpenalised directions)
    spread: Floats  # (terms, penalised directions)


def allowed_directions(basis: Basis, intercept: bool) -> Floats:
    """Columns that span the working coefficients that the model may take."""
    directions = np.eye(basis.terms)
    if intercept:
        return directions
    # The user's constant must be 0. Eliminating its largest contributor keeps every multiplier below 1.
    constant = basis.to_user[0, : basis.terms]
    pivot = int(np.argmax(np.abs(constant)))
    directions[pivot] = -constant / constant[pivot]
    return np.delete(directions, [pivot, *basis.held], axis=1)


def scaled_penalty(basis: Basis, intercept: bool) -> Penalty:
    free, spread = basis.from_scaled[:, :1], basis.from_scaled[:, 1:]
    if intercept:
        return Penalty(free, spread)
    return Penalty(free[:, :0], spread - free * (basis.to_user[0, : basis.terms] @ spread))


@lru_cache(maxsize=4)
def _curvature_penalty(basis: Basis, intercept: bool) -> Penalty:
    """Kept, since every frame of a drag wants it again."""
    directions = allowed_directions(basis, intercept)
    return _standard_form(_curvature(basis) @ directions, directions)


def penalty_of(basis: Basis, objective: Objective) -> Penalty:
    if objective.penalty == "scaled":
        return scaled_penalty(basis, objective.intercept)
    if objective.penalty == "curvature":
        return _curvature_penalty(basis, objective.intercept)
    from_user = user_directions(basis, objective)
    if objective.penalty == "plain":
        return Penalty(from_user[:, :0], from_user)
    return _standard_form(gamma_of(objective, from_user.shape[1]), from_user)


def user_directions(basis: Basis, objective: Objective) -> Floats:
    """Each term that the user sees, as working coefficients."""
    return np.asarray(np.linalg.inv(basis.to_user[:, : basis.terms])[:, not objective.intercept :], float)


def gamma_of(objective: Objective, terms: int) -> Floats:
    """Γ on the coefficients as shown, for the plain penalty or a given matrix."""
    gamma = np.eye(terms) if objective.penalty == "plain" else np.array(objective.gamma, ndmin=2)
    if gamma.shape[1] != terms:
        raise Refusal(f"The penalty matrix Γ needs {terms} columns, one for each term, and has {gamma.shape[1]}.")
    return gamma


def _standard_form(gamma: Floats, directions: Floats) -> Penalty:
    _, sizes, turn = np.linalg.svd(np.linalg.qr(gamma, mode="r"))
    rank = int(np.count_nonzero(sizes > sizes[0] * 16 * EPSILON * len(turn)))
    return Penalty(directions @ turn[rank:].T, directions @ turn[:rank].T / sizes[:rank])


def _curvature(basis: Basis) -> Floats:
    """Γ such that ‖Γc‖² = ∫ f″(u)² du, by Gauss–Legendre quadrature between the basis's knots."""
    if len(basis.spans) > 1:
        raise Refusal("The curvature penalty is for one input. With several, use the scaled penalty.")
    knots = basis.knots
    if len(knots) < 2:
        return np.zeros((1, basis.terms))
    x, dx = gauss_legendre(knots, _NODES_AMONG_MANY if len(knots) > _MANY_KNOTS else _NODES)
    du = dx / basis.spans[0].half
    pieces = [
        np.linalg.qr((basis.second_derivative(x[i : i + BLOCK]) * np.sqrt(du[i : i + BLOCK])).T, mode="r")
        for i in range(0, len(x), BLOCK)
    ]
    return np.vstack(pieces)
