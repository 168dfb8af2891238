"""From the bank, population and replay tables to the situations that methods are tried in."""

from dataclasses import asdict, replace
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np

from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.formats.banks import BUNDLED, read_bank
from tailorcat.formats.options import BankOptions, ResponseOptions, SecondFileOptions
from tailorcat.lab.inputs import on_items, read_matched
from tailorcat.lab.replay import some_of
from tailorcat.lab.settings import Population
from tailorcat.lab.simulate import simulation_notes
from tailorcat.lab.studies.experiment import Situation
from tailorcat.lab.studies.settings import Generating, Replaying, Showing, grid
from tailorcat.lab.studies.sources import Recording, Simulating
from tailorcat.lab.studies.tables import Variant, at, refuse_unknown
from tailorcat.models.joint.sources import counted_in
from tailorcat.responses import Responses
from tailorcat.settings import declared, take
from tailorcat.sitting.pilots import split


class Files:
    """The files that a study names, each read once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.digests: dict[Path, str] = {}
        self.notes: list[str] = []
        self._banks: dict[object, Bank] = {}
        self._records: dict[str, tuple[Responses, Bank]] = {}

    def path(self, name: object) -> Path:
        """Beside the study file, or else among the bundled data."""
        path = self.folder / str(name)
        if not path.exists() and path.name == name and BUNDLED.with_name(path.name).is_file():
            path = BUNDLED.with_name(path.name)
        return path

    def bank(self, name: object, options: BankOptions) -> Bank:
        if (key := (path := self.path(name), options)) not in self._banks:
            self._banks[key] = split(read_bank(path, **asdict(options)), frozen=False)[0]
            self.notes += simulation_notes(self._banks[key])
            self._remember(path)
        return self._banks[key]

    def record(self, options: dict[str, Any]) -> tuple[Responses, Bank]:
        if (key := repr(options)) not in self._records:
            paths = {name: self.path(options.pop(name)) for name in ("responses", "bank", "key") if name in options}
            record, bank = read_matched(paths["responses"], paths.get("bank"), options | {"key": paths.get("key")})
            self._remember(*paths.values())
            self.notes += record.notes
            scored = record.answers.persons[bank.reference[record.answers.items]]
            if not (lengths := np.bincount(scored, minlength=len(record.ids))).all():
                self.notes.append(f"People with no answers in {record.name} were left out: {(lengths == 0).sum():,}.")
                kept = some_of(record, np.flatnonzero(lengths))
                record = replace(record, ids=kept.ids, answers=kept.answers, prior=kept.prior)
            if (lengths[lengths > 0] < bank.reference.sum()).any():
                self.notes.append(
                    f"Not everyone in {record.name} answered every item. A person's whole test is the items that they "
                    "answered, while percent is of the whole bank, so the two can differ for that reason alone."
                )
            self._records[key] = record, bank
        return self._records[key]

    def _remember(self, *paths: Path) -> None:
        for path in paths:
            with path.open("rb") as file:
                self.digests[path] = file_digest(file, "sha256").hexdigest()


def simulated(banks: list[Variant], populations: list[Variant], files: Files) -> list[Situation]:
    people = [(each, _population(each)) for each in populations]
    items = [(each, _bank(each, files)) for each in banks]
    return [Situation((bank, who), Simulating(*what, *how)) for bank, what in items for who, how in people]


def _bank(variant: Variant, files: Files) -> tuple[Bank | Generating, bool]:
    options = dict(variant.values)
    with at(variant.place):
        if "file" in options and (both := sorted(options.keys() & declared(Generating))):
            raise UserError(f"{both[0]} is for a generated bank. Drop it, or drop file.")
        refuse_unknown(options, ["file", "blind", *declared(BankOptions if "file" in options else Generating)])
        blind = take(Showing, options).blind
        if "file" in options:
            return files.bank(options["file"], take(BankOptions, options)), blind
        return take(Generating, options), blind


def _population(variant: Variant) -> tuple[Population, list[float] | None]:
    options = dict(variant.values)
    with at(variant.place):
        refuse_unknown(options, ["abilities", *(name for name in declared(Population) if name != "blind")])
        if "abilities" in options and options.keys() & {"mean", "sd"}:
            raise UserError("A grid of abilities has no mean or sd to set. Drop them, or drop abilities.")
        return take(Population, options), grid(options["abilities"]) if "abilities" in options else None


def replayed(variant: Variant, files: Files) -> Situation:
    options = dict(variant.values)
    with at(variant.place):
        readers = *declared(ResponseOptions), *declared(SecondFileOptions)
        refuse_unknown(options, ["responses", "bank", *declared(Replaying), *readers])
        if "responses" not in options:
            raise UserError("There is nothing to replay. Name a file, as in responses = 'answers.csv'.")
        settings = take(Replaying, options)
        if settings.items == "given" and "bank" not in options:
            raise UserError("items = 'given' needs a bank that gives them. Name one, as in bank = 'items.csv'.")
        record, bank = files.record(options)
        if len(record.ids) < (needed := settings.persons or 2):
            raise UserError(f"{record.name} has {len(record.ids):,} people with answers, too few for {needed:,}.")
        if settings.items == "given" and counted_in(bank, record):
            raise UserError(f"{bank.name} has learned from these same people. Use items = 'calibrated'.")
        scored = split(bank, frozen=False)[0]
        return Situation((variant,), Recording(on_items(record, scored), scored, settings))
