"""The least and the most items that an adaptive test asks."""

from tailorcat.errors import UserError
from tailorcat.methods.adaptive.settings import AdaptiveSettings
from tailorcat.methods.base import USUAL_LENGTH

USUAL_LEAST = 5
"""So that nobody passes or fails on a guess or two."""
USUAL_MOST = 50
"""Where a stop rule is never met, as for someone right on the cut, the test ends here."""


def lengths(settings: AdaptiveSettings, length: int | None, n_items: int) -> tuple[int, int]:
    """(least, most), given the design's `length`. No stop rule applies before the least."""
    least = settings.min_length
    if length and least and least > length:
        raise UserError(f"min_length is {least}, but length allows only {length}. Lower one or raise the other.")
    usual = USUAL_MOST if settings.stops_early else USUAL_LENGTH
    most = length or min(max(usual, least or 0), n_items)
    return min(least or USUAL_LEAST, most), most
