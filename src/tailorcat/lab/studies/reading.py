"""Reading a study file. Every mistake that can be found without doing the work is found here."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from tailorcat import __version__, limits
from tailorcat.errors import UserError, suggestion
from tailorcat.lab.simulate import true_curves
from tailorcat.lab.studies.experiment import Condition, Experiment, Situation, seed_of
from tailorcat.lab.studies.settings import CELLS, CONDITIONS, Heading, Reading
from tailorcat.lab.studies.situations import Files, replayed, simulated
from tailorcat.lab.studies.sources import Recording, Scene, SimulatedScene, Source
from tailorcat.lab.studies.tables import Variant, at, read_toml, refuse_unknown, variants_of
from tailorcat.lab.studies.tallies import GROUPS, SIMULATED_ONLY, scale_of
from tailorcat.lab.studies.trial import Trial
from tailorcat.methods.plan import METHODS, Design, Plan
from tailorcat.settings import declared, take

TABLES = ("bank", "population", "replay", "method")
REHEARSED = 6
"""People in the rehearsal that shows what a method cannot do."""


def read_study(path: Path) -> tuple[Experiment, list[Path]]:
    """The study, and the files that it was read from."""
    document, files = read_toml(path), Files(path.parent)
    with at(path.name):
        refuse_unknown(document, [*TABLES, "measures", *declared(Heading)])
        heading = take(Heading, dict(document))
        if "method" not in document:
            raise UserError("There is no method to try. Add a [[method]] table.")
        replay = "replay" in document
        if replay and document.keys() & {"bank", "population"}:
            raise UserError("A study replays or simulates. Drop [[replay]], or drop [[bank]] and [[population]].")
        groups = _groups(document.get("measures"), heading, replay)
        kinds = ("replay", "method") if replay else ("bank", "population", "method")
        *tables, methods = crossed = [variants_of(kind, document.get(kind, {})) for kind in kinds]
        count = int(np.prod([len(each) for each in crossed]))
        CONDITIONS.check(count, "This study")
        CELLS.check(count * heading.replications, "This study")
        if heading.baseline not in (None, *(names := dict.fromkeys(each.name for each in methods))):
            raise UserError(f"No method is named '{heading.baseline}'. {suggestion(str(heading.baseline), names)}")
        plans = [(each, *_plan(each, replay)) for each in methods]
        situations = [replayed(each, files) for each in tables[0]] if replay else simulated(tables[0], tables[1], files)
        conditions, left_out = _conditions(situations, plans, heading, groups)
    digest = sha256(repr((document, [*files.digests.values()], __version__, np.__version__)).encode()).hexdigest()
    notes = tuple(dict.fromkeys([*files.notes, *left_out]))
    return Experiment(path.name, heading, groups, situations, conditions, notes, digest), [path, *files.digests]


def _groups(asked: Any, heading: Heading, replay: bool) -> tuple[str, ...]:
    if asked is None:
        asked = ["validity", "length"] if replay else ["validity", "error", "length"]
    names = [str(each) for each in (asked if isinstance(asked, list) else [asked])]
    names += ["classification"] if heading.cut is not None else []
    for name in names or [""]:
        if name not in GROUPS:
            raise UserError(f"measures cannot hold '{name}'. {suggestion(name, GROUPS)}")
        if replay and name in SIMULATED_ONLY:
            raise UserError(f"{name} needs simulated people, and this study is a replay. Drop it from measures.")
        if name == "classification" and heading.cut is None:
            raise UserError("classification needs a pass mark. Put cut = 60, say, before the first table.")
    return tuple(name for name in GROUPS if name in names)


def _plan(variant: Variant, replay: bool) -> tuple[Plan, Reading]:
    options = dict(variant.values)
    with at(variant.place):
        if misplaced := sorted(options.keys() & {"measures", *declared(Heading)} - {"cut"}):
            raise UserError(f"{misplaced[0]} is for the whole study. Put it before the first table.")
        kinds = Reading, Design, *METHODS.values()
        refuse_unknown(options, dict.fromkeys(name for kind in kinds for name in declared(kind)))
        reading = take(Reading, options)
        if replay and reading.scale:
            raise UserError("On replay, errors are those of percent, so there is no scale to choose. Drop scale.")
        return Plan.of(**options), reading


def _conditions(
    situations: list[Situation], plans: list[tuple[Variant, Plan, Reading]], heading: Heading, groups: tuple[str, ...]
) -> tuple[list[Condition], list[str]]:
    """Every method in every situation that it can run in, and a note of those left out."""
    conditions: list[Condition] = []
    notes = []
    for number, situation in enumerate(situations):
        source = situation.source
        with at(situation.label):
            limits.PERSONS.check(source.persons, "The cohort")
            if isinstance(source, Recording) or {"coverage", "classification", "worth"} & set(groups):
                limits.ANSWERS.check(source.persons * source.n_items, "The whole test of this cohort")
        scene, rehearsed = _rehearsal(source, seed_of(heading, 0)), dict[str, Trial]()
        for variant, plan, reading in plans:
            kind, part = plan.method_class, scene.parts[0]
            if part.others is None and kind.needs_pretest(part.bank, plan.settings):
                notes.append(f"{variant.name} needs item statistics, so it was not run on {situation.label}.")
                continue
            with at(f"{variant.place}, on {situation.label}"):
                if (trial := rehearsed.get(repr(plan))) is None:
                    trial = rehearsed[repr(plan)] = Trial(plan, scene)
                    trial.methods[0].most_persons.check(source.persons, "The cohort")
                    if plan.design.length:
                        asked = source.persons * min(plan.design.length, source.n_items)
                        limits.ANSWERS.check(asked, "One replication")
                for name in {reading.score, reading.detail or "score"} - {"score", "percent", "se", "length"}:
                    trial.values(name)
            if isinstance(scene, SimulatedScene):
                reading = replace(reading, scale=scale_of(reading, kind.scores_theta, scene))
            conditions.append(Condition(number, variant, plan, reading))
    running = {each.method.name for each in conditions}
    for variant, *_ in plans:
        if variant.name not in running:
            replay = isinstance(situations[0].source, Recording)
            cure = "Set items = 'calibrated'" if replay else "Show it a bank with parameters"
            raise UserError(f"{variant.place}: {variant.name} needs item statistics. {cure}, or use selfcal.")
    # Readings of one plan lie together, so that they share its run.
    first = {repr(plan): place for place, (_, plan, _) in reversed(list(enumerate(plans)))}
    return sorted(conditions, key=lambda each: (each.situation, each.method.number, first[repr(each.plan)])), notes


def _rehearsal(source: Source, seed: int) -> Scene:
    """A scene of a few people, with made-up parameters in place of a calibration."""
    if not isinstance(source, Recording):
        few = replace(source.population, persons=1 if source.grid else REHEARSED)
        return replace(source, population=few).scene(seed)
    known = source.settings.items
    settings = replace(source.settings, persons=REHEARSED, items="unknown" if known == "calibrated" else known)
    scene = replace(source, settings=settings).scene(seed)
    if known == "calibrated":
        part = scene.parts[0]
        curves = true_curves(part.bank, np.random.default_rng(seed))
        bank = part.bank.with_columns(a=curves.a, b=curves.b, c=curves.c)
        scene.parts = [replace(part, bank=bank, others=source.record.answers)]
    return scene
