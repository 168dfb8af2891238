"""The charts of a bank: what it holds, and its curves if it has any."""

from collections import Counter

from matplotlib.figure import Figure

from tailorcat.lab.listing import Listing
from tailorcat.reports.canvas import BLUE, Chart
from tailorcat.reports.charts.items import of_bank
from tailorcat.reports.charts.marks import NAMED, name_rows, rows_size, whole_ticks


def charts(listing: Listing, item: str | None = None) -> list[Chart]:
    bank = listing.bank
    found = of_bank(bank, item)
    if item is not None:
        return found
    graded = sorted(bank, key=lambda each: (each.level is None, each.level or 0))
    counts = {
        "topic": Counter(each.topic for each in bank),
        "difficulty": Counter(each.difficulty for each in graded),
        "kind": Counter(each.question.kind.replace("_", " ") if each.question else "" for each in bank),
    }
    found += [_counts(name, each) for name, each in counts.items() if any(each)]
    return found or ([_counts("kind", counts["kind"])] if len(bank) else [])


def _counts(what: str, counts: Counter[str]) -> Chart:
    shown = dict(counts if len(counts) <= NAMED else counts.most_common(NAMED))

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.bar_label(axes.barh(range(len(shown)), list(shown.values()), color=BLUE), padding=3)
        name_rows(axes, [name or "not given" for name in shown])
        axes.set_xlabel("items")
        whole_ticks(axes, "x")

    caption = f"The bank's {counts.total():,} items, by {what}."
    caption += f" The {NAMED} largest of {len(counts):,} groups are shown." if len(shown) < len(counts) else ""
    return Chart(what, f"Items by {what}", caption, draw, rows_size(len(shown)))
