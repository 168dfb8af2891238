"""The M step, with the parameter expansion of Liu, Rubin and Wu (1998).

Plain EM moves the origin and unit of the scale very slowly, since each person's answers pin them where they are.
Here the cohort's mean and SD are estimated at each step and folded into the items. That move ignores the items'
priors, which in a long test would otherwise outweigh the people and set the scale themselves.
"""

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.models.calibration.expectation import Expected
from tailorcat.models.calibration.model import Model, scale_moves

_DAMPING = 1e-6
_LEAST_WEIGHT = np.array([1.0, 1.0, 0.0])
"""A curve that keeps steepening has not converged, however little is known of it. One whose c nears 0 has."""
_HALVINGS = 4


def score_and_information(model: Model, rows: Floats, nodes: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """(rows, width) and (rows, width, width), as if abilities were known."""
    right, derivatives = model.chances(rows, nodes), model.derivatives(rows, nodes)
    total = counts[:, 0] + counts[:, 1]
    scaled = derivatives / (right * (1 - right))[:, None]
    score = (scaled @ (counts[:, 1] - total * right)[:, :, None])[:, :, 0]
    return score, (scaled * total[:, None]) @ derivatives.transpose(0, 2, 1)


def maximise(model: Model, rows: Floats, nodes: Floats, expected: Expected) -> tuple[Floats, Floats]:
    """The next rows, and for each parameter one over its standard error were all else known. Both (rows, 3)."""
    moved, weights = _move_items(model, rows, nodes, expected.counts)
    if model.tied.any():
        moved, weights[-1, :2] = _move_ruler(model, moved, nodes, expected.counts)
    mean = expected.means.mean()
    sd = np.sqrt(expected.means.var() + expected.variances.mean())
    scaled = model.tied | (model.free[:, :2] & model.answered[:, None])
    moved[:, :2] += scale_moves(moved, scaled) @ [sd - 1, mean]
    return model.bounded(moved), weights


def _move_items(model: Model, rows: Floats, nodes: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """One step of Fisher scoring for every item, halved wherever it does harm."""
    width = model.width
    free, identity = model.free[:, :width], np.eye(width)
    score, information = score_and_information(model, rows, nodes, counts)
    pull, firmness = model.prior_terms(rows)
    gradient = (score + pull) * free
    firmness[:, 2:] += np.abs(gradient[:, 2:])  # Where c tends to 0, its logit then falls by about 1 a step.
    information = information * (free[:, :, None] & free[:, None]) + (firmness + _DAMPING)[:, None] * identity
    step, weights = np.zeros_like(rows), np.zeros_like(rows)
    step[:, :width] = np.linalg.solve(information, gradient[:, :, None])[:, :, 0]
    step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / 2, 1)
    weights[:, :width] = np.sqrt(np.maximum(information.diagonal(axis1=1, axis2=2), _LEAST_WEIGHT[:width])) * free

    def merit(trial: Floats) -> Floats:
        right = model.chances(trial, nodes)
        fit = counts[:, 1] * np.log(right) + counts[:, 0] * np.log1p(-right)
        return np.asarray(fit.sum(axis=1) + model.log_prior(trial))

    least = merit(rows) - 1e-8
    for _ in range(_HALVINGS):
        if not (worse := merit(rows + step) < least).any():
            break
        step[worse] /= 2
    return rows + step, weights


def _move_ruler(model: Model, rows: Floats, nodes: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """One step for the stretch and shift that the tied parameters share."""
    score, information = score_and_information(model, rows, nodes, counts)
    moves, (pull, firmness) = scale_moves(rows, model.tied), model.ruler_prior(rows)
    gradient = np.einsum("jkm,jk->m", moves, score[:, :2]) + pull
    curvature = (moves @ information[:, :2, :2] @ moves).sum(axis=0) + np.diag(firmness + _DAMPING)
    step = np.linalg.solve(curvature, gradient)
    moved = rows.copy()
    moved[:, :2] += moves @ (step / max(np.abs(step).max() / 0.5, 1))
    return moved, np.sqrt(np.maximum(curvature.diagonal(), 1)) / rows[-1, 0]
