"""A test's bank and method, built once and kept while its revision stands."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from tailorcat import __version__
from tailorcat.bank import Bank, Item
from tailorcat.methods.plan import Plan
from tailorcat.server.models import Entry, Revision, Snapshot, Test
from tailorcat.server.services.banks import bank_of
from tailorcat.server.stored import with_tuples
from tailorcat.sitting.pilots import Pilots
from tailorcat.sitting.served import Chooser


@dataclass(eq=False)
class Engine:
    """An entry's `place` never changes. Its index in `bank` does, because withdrawn entries are left out."""

    plan: Plan
    bank: Bank
    """Without the pilots."""
    revisions: dict[int, Revision]
    """By place, withdrawn entries included."""
    places: list[int]
    """By index."""
    whole: Bank
    """`bank`, and then the pilots."""
    pilot_places: list[int]
    edition: int = 0

    @classmethod
    def load(cls, test_id: int) -> "Engine":
        test = Test.objects.select_related("bank").get(pk=test_id)
        entries = list(test.entries.select_related("revision").defer("taught").order_by("place"))
        kept = [entry for entry in entries if not entry.withdrawn]
        scored = [entry for entry in kept if entry.use != "pilot"]
        pilots = [entry for entry in kept if entry.use == "pilot"]
        # Named in the order of their places, so that it is the earlier wording of a question that gets another id.
        whole = bank_of(list(map(_as_published, kept)), test.bank.name)
        whole = whole.take(sorted(range(len(kept)), key=lambda index: kept[index].use == "pilot"))
        bank = whole.take(range(len(scored))) if pilots else whole
        revisions = {entry.place: entry.revision for entry in entries}
        places = [entry.place for entry in scored]
        return cls(Plan.of(**test.options), bank, revisions, places, whole, [entry.place for entry in pilots])

    @cached_property
    def indexes(self) -> dict[int, int]:
        """By place."""
        return {place: index for index, place in enumerate(self.places)}

    @cached_property
    def pilot_indexes(self) -> dict[int, int]:
        """By place."""
        return {place: index for index, place in enumerate(self.pilot_places)}

    @cached_property
    def pilots(self) -> Pilots:
        return Pilots(self.whole, self.whole.items[len(self.bank) :], self.plan.design, self.chooser.method.length)

    @cached_property
    def chooser(self) -> Chooser:
        """Choose with it only inside `writing`, which keeps other threads out."""
        return Chooser(self.bank, self.plan)

    def catch_up(self, test: Test) -> None:
        """Take the latest snapshot. One from another revision or version is ignored: the worker will replace it."""
        if test.edition != self.edition:
            snapshot = Snapshot.objects.filter(test=test, revision=test.revision, version=__version__).first()
            if snapshot:
                self.chooser.adopt(bytes(snapshot.data))
            self.edition = test.edition


def _as_published(entry: Entry) -> Item:
    return replace(
        entry.revision.item, **with_tuples(entry.known | {"use": entry.use, "in_reference": entry.in_reference})
    )


def engine_of(test: Test) -> Engine:
    return _cached(test.pk, test.slug, test.revision)


@lru_cache(maxsize=32)
def _cached(test_id: int, slug: str, revision: int) -> Engine:
    return Engine.load(test_id)
