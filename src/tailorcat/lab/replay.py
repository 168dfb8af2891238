"""What an adaptive test would have done with answers already collected."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.draws import Stream, person_keys, uniform
from tailorcat.errors import UserError
from tailorcat.grading import Percent
from tailorcat.lab.decisions import ERRORS, FLATTERED, decision_fields
from tailorcat.lab.examinees import Recorded
from tailorcat.lab.inputs import on_items, read_matched
from tailorcat.lab.piloting import learning_pilots, pilot_notes
from tailorcat.methods.plan import Plan
from tailorcat.models.agreement import lowest_if_undefined, pearson, spearman
from tailorcat.models.calibration.fit import calibrated_bank
from tailorcat.models.joint.final import FinalFit
from tailorcat.models.joint.sources import counted_in, refuse_overlap, with_source
from tailorcat.responses import Answers, Responses, numbers_of
from tailorcat.results import Results, Scores
from tailorcat.sitting.cohort import Progress, run
from tailorcat.sitting.pilots import split
from tailorcat.sitting.scoring import grades_of

FOLDS = 5
RANDOM_FORMS = 30
FORM_PERSONS = 5000
"""Random forms are tried on at most this many people, which fixes a correlation to about .005."""


def replay(responses: Any, *, bank: Any = None, progress: Progress | None = None, **options: Any) -> Results:
    """Test each person adaptively on their own recorded answers; an empty cell is an item they cannot be given.

    `responses` and `bank` are paths, arrays or frames. The options are those of `read_responses`, `method`, `length`,
    `arrival`, `seed`, `frozen`, `cut`, `levels`, and the method's settings.
    """
    record, items = read_matched(responses, bank, options)
    plan, counted = Plan.of(**options), counted_in(items, record)
    if counted and not plan.design.frozen:
        refuse_overlap(items, record, counted)
        plan = replace(plan, design=replace(plan.design, frozen=True))
    scored = split(items, plan.design.frozen)[0]
    marked = on_items(record, scored)
    if plan.method_class.needs_pretest(scored, plan.settings):
        results = _in_folds(plan, scored, marked, progress)
    else:
        results = run(plan.build(scored), Recorded(marked.answers, record.ids, record.prior), progress)
    design, learned = plan.design, learning_pilots(results, items, record, plan.design)
    notes = (*record.notes, *results.notes, *pilot_notes(items, scored))
    graded = design.cut is not None or design.levels is not None
    notes += (ERRORS,) * (design.cut is not None) + (FLATTERED,) * graded
    if counted:
        notes += (f"{items.name} has already learned from these responses, so they are not counted in it again.",)

    def learned_bank() -> Bank:
        refuse_overlap(items, record, counted)
        return items if counted else with_source(learned(), items, record)

    def measure() -> dict[str, Any]:
        whole = on_items(record, items.take(np.flatnonzero(items.reference))).answers
        decisions = decision_fields(design, results.percent.estimate, 100 * share_right(whole)) if graded else {}
        return agreement(results, whole, design.seed) | decisions

    return replace(results, notes=notes, learned_bank=learned_bank, measure=measure)


def _in_folds(plan: Plan, bank: Bank, record: Responses, progress: Progress | None) -> Results:
    """Test each fifth of the people with item statistics from the other four, so that nobody's own answers help."""
    count = len(record.ids)
    if count < 2:
        raise UserError(f"{record.name} has one person, so no others to learn the items from. Give a bank.")
    shuffled = shuffle(record, plan.design.seed)
    folds = [np.sort(fold) for fold in np.array_split(shuffled, min(FOLDS, count))]
    parts = [
        run(plan.build(plan.method_class.pretest(bank, _others(record, fold))), some_of(record, fold), progress)
        for fold in folds
    ]
    order = np.argsort(np.concatenate(folds))
    said = (
        "No item statistics were given, so each person's items were described from other people's answers, "
        f"in {'five' if len(folds) == FOLDS else len(folds)} folds."
    )
    answers = Answers.stack([part.answers for part in parts]).take(order)
    learner = FinalFit(bank, answers, np.full(count, np.nan) if record.prior is None else record.prior)
    joint = _Folded(record, folds, parts, order, learner.learned)
    return Results(
        plan.design.method,
        bank,
        record.ids,
        answers,
        np.concatenate([part.stops for part in parts])[order],
        Scores.gather([part.scores for part in parts], order),
        joint.percent,
        joint.learned,
        (said, *dict.fromkeys(note for part in parts for note in part.notes)),
        grades=grades_of(plan.design, joint),
    )


@dataclass(frozen=True, eq=False)
class _Folded:
    """Percent from curves that the other folds taught. The answers asked would not do alone: a test that keeps
    everyone near half right makes unknown items, and so people, seem all alike."""

    record: Responses
    folds: list[Ints]
    parts: list[Results]
    order: Ints
    learned: Callable[[], Bank]

    @cached_property
    def _fits(self) -> list[FinalFit]:
        fits = []
        for fold, part in zip(self.folds, self.parts, strict=True):
            known = part.bank if part.bank.has("b") else calibrated_bank(part.bank, _others(self.record, fold))
            fits.append(FinalFit(known, part.answers, np.full(len(fold), np.nan), frozen=True))
        return fits

    def percent(self) -> Percent:
        return Percent(*np.hstack([astuple(fit.percent()) for fit in self._fits])[:, self.order])

    def reaching(self, percent: float) -> Floats:
        return np.concatenate([fit.reaching(percent) for fit in self._fits])[self.order]


def _others(record: Responses, fold: Ints) -> Answers:
    return record.answers.take(np.delete(np.arange(len(record.ids)), fold))


def shuffle(record: Responses, seed: int) -> Ints:
    """The people in a random order that follows from their ids, and not from the order of the file."""
    return np.argsort(uniform(person_keys(seed, numbers_of(record.ids)), 0, Stream.ORDER))


def some_of(record: Responses, persons: Ints) -> Recorded:
    prior = None if record.prior is None else record.prior[persons]
    return Recorded(record.answers.take(persons), [record.ids[person] for person in persons], prior)


def share_right(answers: Answers) -> Floats:
    """(persons,): NaN for someone with no answers."""
    return answers.number_right() / np.where(answers.lengths > 0, answers.lengths, np.nan)


def agreement(results: Results, whole: Answers, seed: int) -> dict[str, Any]:
    """How the scores agree with the share right on the whole test, beside random forms of the same mean length."""
    tested = np.flatnonzero(whole.lengths > 0)
    if not len(tested):
        return {}
    score, total = lowest_if_undefined(results.score[tested]), share_right(whole)[tested]
    length = max(1, round(float(results.answers.lengths[tested].mean())))
    sample = whole.take(tested[:: -(-len(tested) // FORM_PERSONS)])
    r, rho = random_forms(sample, length, seed)
    return {
        "whole_test_pearson": pearson(score, total),
        "whole_test_spearman": spearman(score, total),
        "random_form_length": length,
        "random_form_pearson": r,
        "random_form_spearman": rho,
    }


def random_forms(whole: Answers, length: int, seed: int) -> tuple[float, float]:
    """The mean Pearson and Spearman correlations of random fixed forms with the whole test."""
    bank, examinees, total = Bank.of(whole.n_items), Recorded(whole), share_right(whole)
    found = []
    for form in np.random.default_rng(seed).integers(2**32, size=RANDOM_FORMS):
        asked = run(Plan.of(method="fixed", length=length, seed=form).build(bank), examinees).answers
        found.append((pearson(share_right(asked), total), spearman(share_right(asked), total)))
    defined = [pair for pair in found if not np.isnan(pair[0])] or [(np.nan, np.nan)]
    r, rho = np.mean(defined, axis=0)
    return r, rho
