"""Standard errors that allow for ability being unknown, by the missing-information principle of Louis (1982).

The observed information is what known abilities would give, less the posterior covariance of each person's score.
That covariance is summed over the polynomials in z that are orthonormal under the person's posterior, so it is a few
matrix products. Degree one carries the uncertainty of the scale's origin, and degree two that of its unit.
"""

from contextlib import suppress

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.models.calibration.fit import Fit
from tailorcat.models.calibration.maximisation import score_and_information
from tailorcat.models.calibration.model import scale_moves

MOST_PARAMETERS = 3000
MOST_WORK = 5e11
"""Persons times parameters squared. Past either limit, items are taken one at a time."""
_RIDGE = 1e-6


def standard_errors(fit: Fit) -> tuple[Floats, bool]:
    """(3, items) for a, b and c, NaN where held; and whether they come from the whole information matrix."""
    size = len(fit.rows) * fit.model.width
    if size <= MOST_PARAMETERS and len(fit.expected.means) * size**2 <= MOST_WORK:
        with suppress(np.linalg.LinAlgError):  # Away from a maximum, the matrix need not be positive definite.
            return _reported(fit, whole_covariances(fit)), True
    return _reported(fit, separate_covariances(fit)), False


def whole_covariances(fit: Fit) -> Floats:
    """(rows, width + 2, width + 2): of each row's own parameters, then the ruler's stretch and shift."""
    from scipy.linalg import block_diag, cho_factor, cho_solve

    count, width = len(fit.rows), fit.model.width
    free = fit.model.free[:, :width].ravel()
    observed = observed_information(fit)
    moves = _padded(scale_moves(fit.rows, fit.model.tied), width).reshape(-1, 2)
    across = observed @ moves
    matrix = np.block([[observed * np.outer(free, free), across * free[:, None]], [across.T * free, moves.T @ across]])
    matrix += block_diag(_prior_information(fit), np.diag(fit.model.ruler_prior(fit.rows)[1]))
    estimated = np.append(free, fit.model.tied[-1])
    matrix[np.diag_indices_from(matrix)] += _RIDGE
    covariance = cho_solve(cho_factor(matrix), np.diag(estimated * 1.0))
    places = np.column_stack((np.arange(count * width).reshape(count, width), np.tile([-2, -1], (count, 1))))
    return np.asarray(covariance[places[:, :, None], places[:, None]])


def observed_information(fit: Fit) -> Floats:
    """(rows x width, rows x width): minus the Hessian of the marginal log-likelihood."""
    from scipy.linalg import block_diag

    return np.asarray(block_diag(*_complete_information(fit)) - _missing_information(fit))


def _padded(moves: Floats, width: int) -> Floats:
    return np.pad(moves, ((0, 0), (0, width - 2), (0, 0)))


def _firmness(fit: Fit) -> Floats:
    """(rows, width): the priors' information."""
    return fit.model.loosened().prior_terms(fit.rows)[1]


def _prior_information(fit: Fit) -> Floats:
    """(rows x width, rows x width). The expansion step undoes most of the priors' pull on the scale, so in those two
    directions they keep only the people's share of all the information there (see maximisation.py)."""
    model, firmness = fit.model, _firmness(fit)
    modes = _padded(scale_moves(fit.rows, model.free[:, :2] & model.answered[:, None]), model.width)
    complete = score_and_information(model, fit.rows, fit.nodes, fit.expected.counts)[1]
    pulled = firmness[:, :, None] * modes
    by_priors, by_items = (modes * pulled).sum(axis=(0, 1)), np.einsum("jkm,jkl,jlm->m", modes, complete, modes)
    by_people = len(fit.expected.means) * np.array([2, 1])
    undone = 1 - by_people / (by_people + by_items + by_priors)
    pulled = pulled.reshape(-1, 2)
    return np.asarray(np.diag(firmness.ravel()) - (pulled * undone / (by_priors + _RIDGE)) @ pulled.T)


def _complete_information(fit: Fit) -> Floats:
    """(rows, width, width): minus the Hessian of the log-likelihood, were abilities known."""
    model, counts = fit.model, fit.expected.counts
    right, derivatives = model.chances(fit.rows, fit.nodes), model.derivatives(fit.rows, fit.nodes)
    wrongly, rightly = counts[:, 0] / (1 - right), counts[:, 1] / right
    outer = (derivatives * (wrongly / (1 - right) + rightly / right)[:, None]) @ derivatives.transpose(0, 2, 1)
    return np.asarray(outer - model.second_derivatives(fit.rows, fit.nodes, rightly - wrongly))


def _missing_information(fit: Fit) -> Floats:
    """(rows x width, rows x width)."""
    model, nodes = fit.model, fit.nodes.astype(np.float32)
    right, derivatives = model.chances(fit.rows, fit.nodes), model.derivatives(fit.rows, fit.nodes)
    # (wrong or right, nodes, width x items): the score of one answer.
    scores = np.stack((-derivatives / (1 - right)[:, None], derivatives / right[:, None]))[:, :-1]
    scores = scores.transpose(0, 3, 2, 1).reshape(2, len(nodes), -1).astype(np.float32)
    scores[np.abs(scores) < 1e-12] = 0  # Subnormal products are slow.
    count, width = len(fit.rows) - 1, model.width
    missing = np.zeros((width * count, width * count))
    degrees = 2 if fit.expected.variances.mean() < 0.15 else 8  # A wide posterior spans more of each curve's bend.
    for block, weights, _ in fit.cohort.posteriors(right, fit.nodes):
        given = block if isinstance(block, np.ndarray) else block.toarray()
        wrongly, rightly = (np.ascontiguousarray(given[:, None, mark::2]) for mark in (0, 1))
        for polynomial in _orthonormal(weights, nodes, degrees):
            parts = ((weights * polynomial) @ scores).reshape(2, len(weights), width, count)
            parts[0] *= wrongly
            parts[1] *= rightly
            loadings = np.add(parts[0], parts[1], out=parts[0]).reshape(len(weights), -1)
            missing += loadings.T @ loadings
    by_item = missing.reshape(width, count, width, count).transpose(1, 0, 3, 2).reshape(missing.shape)
    return np.pad(by_item, (0, width))


def _orthonormal(weights: Floats, nodes: Floats, degrees: int) -> list[Floats]:
    """Each person's polynomials of degree 1 to `degrees`, as (persons, nodes), by Stieltjes' recurrence."""
    found = [np.ones_like(weights)]
    centred = nodes - (weights @ nodes)[:, None]
    for _ in range(degrees):
        higher = found[-1] * centred
        for lower in found[-2:]:
            higher -= lower * np.einsum("pn,pn,pn->p", weights, higher, lower)[:, None]
        found.append(higher / np.sqrt(np.einsum("pn,pn,pn->p", weights, higher, higher) + 1e-12)[:, None])
    return found[1:]


def separate_covariances(fit: Fit) -> Floats:
    """As `whole_covariances`, in time that follows the answers: each item alone, plus the uncertainty of the scale.

    An answer counts at its giver's expected ability, less the share that went into finding that ability.
    """
    model, nodes, answers, width = fit.model, fit.nodes, fit.cohort.answers, fit.model.width
    nearest = np.rint((fit.expected.means - nodes[0]) / (nodes[1] - nodes[0])).astype(np.int32)
    cells = answers.items.astype(np.int32) * len(nodes) + nearest[answers.persons]
    totals, spreads = (
        np.bincount(cells, weights, len(fit.rows) * len(nodes)).reshape(-1, len(nodes))
        for weights in (None, fit.expected.variances[answers.persons])
    )
    right = model.chances(fit.rows, nodes)
    own = model.derivatives(fit.rows, nodes)[:, 1] ** 2 * fit.rows[:, :1] ** 2 / (right * (1 - right))
    left = np.maximum(totals - own * spreads, totals / 10)
    information = score_and_information(model, fit.rows, nodes, np.stack((left, 0 * left), axis=1))[1]
    free = model.free[:, :width]
    both = free[:, :, None] & free[:, None]
    alone = np.linalg.inv(information * both + (_firmness(fit) + _RIDGE)[:, None] * np.eye(width)) * both
    # The scale is pinned by the tied parameters where there are any, and otherwise by the people.
    tied = scale_moves(fit.rows, model.tied)
    by_items = (tied @ information[:, :2, :2] @ tied).sum(axis=0).diagonal()
    reliabilities = np.clip(1 - fit.expected.variances, 0.1, 1)
    by_people = np.array([2 * (reliabilities**2).sum(), reliabilities.sum()])
    variances = 1 / (np.where(model.tied[-1], by_items, by_people) + 1)
    moves = _padded(scale_moves(fit.rows, model.free[:, :2] & model.answered[:, None]), width)
    return np.pad(alone + (moves * variances) @ moves.transpose(0, 2, 1), ((0, 0), (0, 2), (0, 2)))


def _reported(fit: Fit, covariances: Floats) -> Floats:
    """By the delta method, from a = slope / SD and b = mean - intercept / a."""
    curves, free, width = fit.curves(), fit.model.free[:-1], fit.model.width
    a, distance = curves.a, curves.b - fit.mean
    gradients = np.zeros((len(a), 3, width + 2))
    gradients[:, 0, 0], gradients[:, 0, -2] = free[:, 0] / fit.sd, -a * free[:, 0]
    gradients[:, 1] = gradients[:, 0] * (-distance / a)[:, None]
    gradients[:, 1, 1], gradients[:, 1, -1] = -1 / a, fit.sd
    if width == 3:
        gradients[:, 2, 2] = curves.c * (1 - curves.c)
    variances = np.einsum("jpk,jkl,jpl->pj", gradients, covariances[:-1], gradients)
    return np.where(free.T, np.sqrt(np.maximum(variances, 0)), np.nan)
