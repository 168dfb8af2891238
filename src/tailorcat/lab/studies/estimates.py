"""Measures from tallies, with Monte Carlo errors by the jackknife over replications.

Answers within a replication are not independent, since people share a bank and a method may learn. Replications are.
A measure is held as its *samples*: its value from every replication, then with each one left out in turn. The samples
of a paired difference are then the difference of the samples.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.lab.studies.tallies import Tallies

ROOTS = ("stated_se", "percent_rmse", "rmse_low_detail", "rmse_high_detail")
BY_ABILITY = ("error", "stated_se", "length", "coverage", "interval_width", "percent_bias", "percent_rmse", "accuracy")

Samples = dict[tuple[str, float | None], Floats]
"""By measure and ability, which is None overall. Each is (1 + replications,)."""


def samples_of(replications: Sequence[Tallies], levels: Floats) -> Samples:
    found: Samples = {}
    for name in replications[0]:
        each = np.stack([tallies[name] for tallies in replications], axis=1)
        total = each.sum(axis=1, keepdims=True)
        sums = np.concatenate((total, total - each), axis=1)
        if name == "worth":
            found |= {(measure, None): values for measure, values in _worth(sums)}
        elif name != "information":
            found |= {(measure, None): values for measure, values in _finished(name, sums.sum(axis=2))}
        if name in (*BY_ABILITY, "information"):
            for measure, values in _finished(name, sums):
                found |= {(measure, level): values[:, band] for band, level in enumerate(levels.tolist())}
    return found


def with_error(samples: Floats) -> tuple[float, float]:
    """The estimate and its standard error (Tukey's jackknife), which needs two replications."""
    count = len(samples) - 1
    return float(samples[0]), float(np.sqrt((count - 1) * samples[1:].var())) if count > 1 else np.nan


def _over(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)


def _root(squares: Floats) -> Floats:
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def _finished(name: str, sums: Floats) -> Iterator[tuple[str, Floats]]:
    if name == "information":
        yield name, _information(sums)
    elif name == "error":
        bias, square = _over(sums[:2], sums[2])
        yield from {"bias": bias, "rmse": _root(square), "standard_error": _root(square - bias**2)}.items()
    else:
        mean = _over(sums[0], sums[1])
        yield name, _root(mean) if name in ROOTS else mean


def _information(sums: Floats) -> Floats:
    """Birnbaum's information of a score: the squared slope of its mean on ability, over its variance at that ability.

    No linear change of scale alters it. The slope is taken between the neighbouring bands, so the outermost have none.
    """
    score, truth = _over(sums[:2], sums[2])
    slope = np.full(score.shape, np.nan)
    slope[:, 1:-1] = _over(score[:, 2:] - score[:, :-2], truth[:, 2:] - truth[:, :-2])
    variance = _over(sums[3] - 2 * slope * sums[4] + slope**2 * sums[5], sums[6])
    return _over(slope**2, np.where(variance > 1e-12, variance, 0))


def _worth(sums: Floats) -> Iterator[tuple[str, Floats]]:
    found = np.full((3, sums.shape[1]), np.nan)
    for place, (lengths, forms, r, length) in enumerate(_over(sums[:4], sums[4]).transpose(1, 0, 2)):
        if length[0] > 0:
            # A form of no items has no validity. Past the whole bank's, no form is as good.
            lengths, forms = np.append(0, lengths), np.maximum.accumulate(np.append(0, forms))
            equal = np.interp(r[0] - 1e-12, forms, lengths, right=np.nan)
            found[:, place] = np.interp(length[0], lengths, forms), equal, equal / length[0]
    yield from zip(("fixed_form_r", "equivalent_length", "worth"), found, strict=True)
