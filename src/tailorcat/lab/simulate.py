"""Testing simulated examinees, whose true abilities are known."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from tailorcat import limits
from tailorcat.arrays import Floats
from tailorcat.bank import Bank, Item
from tailorcat.formats.banks import read_bank
from tailorcat.formats.options import BankOptions
from tailorcat.lab.decisions import decision_fields, whole_test_percent
from tailorcat.lab.examinees import Simulated
from tailorcat.lab.inputs import bank_notes
from tailorcat.lab.piloting import pilot_notes, places_in
from tailorcat.lab.settings import Population
from tailorcat.methods.plan import Plan
from tailorcat.models.ability import Estimator
from tailorcat.models.agreement import lowest_if_undefined, pearson, ranks
from tailorcat.models.classical import difficulties
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers
from tailorcat.results import Results, Table
from tailorcat.settings import take
from tailorcat.sitting.cohort import Progress, run
from tailorcat.sitting.pilots import split

LABEL_VALIDITY = 0.7
"""In a bank without parameters, how well the drawn difficulties correlate with the order that the bank gives."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Simulation(Results):
    """Results with the truth beside them. Only the summary is printed; `persons()` has the rest."""

    theta: Floats

    def to_dict(self) -> dict[str, Any]:
        return {"summary": self.summary}

    def sections(self) -> list[Table | str]:
        return self.overview()


def simulate(bank: Any = None, *, progress: Progress | None = None, **options: Any) -> Simulation:
    """Test people drawn from a normal population, who answer by the bank's curves.

    The options are `persons`, `mean`, `sd`, `blind`, `prior_validity`, `method`, `length`, `arrival`, `seed`,
    `frozen`, `cut`, `levels`, and the method's settings.
    """
    population = take(Population, options)
    reading = take(BankOptions, options)
    plan, items = Plan.of(**options), read_bank(bank, **asdict(reading))
    item_seed, ability_seed, prior_seed = np.random.SeedSequence(plan.design.seed).spawn(3)
    shown = split(blinded(items) if population.blind else items, plan.design.frozen)[0]
    notes, items = pilot_notes(items, shown), items.take(places_in(items, shown))
    notes += simulation_notes(items)
    curves = true_curves(items, np.random.default_rng(item_seed))
    standard = np.random.default_rng(ability_seed).standard_normal(population.persons)
    theta, prior = population.mean + population.sd * standard, None
    if (validity := population.prior_validity) is not None:
        prior = correlated(standard, validity, np.random.default_rng(prior_seed))
    method = plan.build(shown)
    if plan.design.length:
        limits.ANSWERS.check(population.persons * min(method.length, len(items)), "That simulation")
    people, design = Simulated(items, curves, theta, prior), plan.design
    results = run(method, people, progress)

    def decisions() -> dict[str, Any]:
        if design.cut is None and design.levels is None:
            return {}
        return decision_fields(design, results.percent.estimate, whole_test_percent(people, items, design.seed))

    def accuracy() -> dict[str, Any]:
        own = method.scores_theta
        estimate = results.score if own else expected_ability(results.answers, curves)
        return {
            "correlation": pearson(lowest_if_undefined(results.score), theta),
            "rmse": np.sqrt(np.mean((estimate - theta) ** 2)),
            "bias": np.mean(estimate - theta),
            "rmse_of": "score" if own else "EAP from the same answers",
            **decisions(),
        }

    values = {each.name: getattr(results, each.name) for each in fields(results)}
    values |= {"notes": (*notes, *results.notes), "measure": accuracy, "theta": theta}
    return Simulation(**values)


def simulation_notes(bank: Bank) -> list[str]:
    made_up = (
        f"{bank.name} lacks item parameters, so the true curves were made up: slopes around 1.2, and "
        f"difficulties that correlate {LABEL_VALIDITY} with any order that it gives."
    )
    return bank_notes(bank) + ([] if bank.has("b") else [made_up])


def correlated(standard: Floats, validity: float, random: np.random.Generator) -> Floats:
    """Standard scores that correlate this much with those given."""
    return np.asarray(validity * standard + np.sqrt(1 - validity**2) * random.standard_normal(len(standard)))


def true_curves(bank: Bank, random: np.random.Generator) -> Curves:
    """The bank's own curves where it has them, and plausible ones for its other items."""
    if bank.has("b"):
        return Curves.of(bank)
    b = random.standard_normal(len(bank))
    order = difficulties(bank)
    if order is not None and np.ptp(order) > 0:
        places = ranks(order)
        b = LABEL_VALIDITY * (places - places.mean()) / places.std() + np.sqrt(1 - LABEL_VALIDITY**2) * b
    drawn = np.isnan(bank.column("b"))
    return Curves(
        np.where(drawn, random.lognormal(np.log(1.2), 0.3, len(bank)), bank.column("a", 1.0)),
        np.where(drawn, b, bank.column("b")),
        np.where(drawn, np.nan_to_num(bank.chance), bank.column("c", 0.0)),
        bank.column("d", 1.0),
    )


def expected_ability(answers: Answers, curves: Curves) -> Floats:
    """EAP under N(0, 1), which is 0 for someone who was asked nothing."""
    return np.nan_to_num(Estimator(curves, "eap", int(answers.lengths.max(initial=1)))(answers).theta)


def blinded(bank: Bank) -> Bank:
    """Only what an author knows before any pretest."""
    authored = "id", "question", "topic", "enemies", "difficulty", "level", "use", "in_reference"
    kept = (Item(**{name: getattr(item, name) for name in authored}) for item in bank)
    return Bank(tuple(kept), bank.name)
