"""Classical item statistics, and item difficulty from whatever a bank holds."""

import numpy as np
from scipy.special import ndtri

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.responses import Answers


def rest_scores(answers: Answers) -> Floats:
    """(answers,): the share right among the same person's other answers."""
    others = np.maximum(answers.lengths[answers.persons] - 1, 1)
    return np.asarray((answers.number_right()[answers.persons] - answers.marks) / others)


def with_classical_statistics(bank: Bank, answers: Answers) -> Bank:
    """The bank with each item's p-value, and its correlation with the share right on the rest of the test.

    Half a right and half a wrong answer are added to each p-value, so that none is 0 or 1.
    """

    def by_item(values: Floats) -> Floats:
        return np.bincount(answers.items, values, len(bank)).astype(float)

    marks = answers.marks.astype(float)
    rest = rest_scores(answers)
    seen, right = by_item(np.ones_like(marks)), by_item(marks)
    count = np.maximum(seen, 1)
    share, mean_rest = right / count, by_item(rest) / count
    covariance = by_item(marks * rest) / count - share * mean_rest
    variances = share * (1 - share) * (by_item(rest**2) / count - mean_rest**2)
    item_total = np.where(variances > 1e-12, covariance / np.sqrt(np.maximum(variances, 1e-12)), 0.0)
    return bank.with_columns(p_value=(right + 0.5) / (seen + 1), item_total=item_total.clip(-1, 1))


def normal_deviate(p_values: Floats) -> Floats:
    """Classical difficulty on a scale like ability's: the normal deviate above which a share p lies."""
    return -ndtri(np.clip(p_values, 0.001, 0.999))


def difficulties(bank: Bank) -> Floats | None:
    """(items,): `b`, or else the p-values' normal deviates, or else the author's levels; None if none is complete."""
    if bank.has("b"):
        return bank.column("b")
    if bank.has("p_value"):
        return normal_deviate(bank.column("p_value"))
    return bank.column("level") if bank.has("level") else None
