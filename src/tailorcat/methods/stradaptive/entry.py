"""Where each examinee starts (Weiss 1973, "Entry point")."""

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.content import Option, Question, Text
from tailorcat.errors import UserError
from tailorcat.methods.stradaptive.notation import FIGURE_3, parse_entry_question, parse_range
from tailorcat.methods.stradaptive.pool import Pool, equal_parts
from tailorcat.methods.stradaptive.settings import StradaptiveSettings


class Entry:
    """An entry into an empty stratum goes to the nearest one that has items, the easier of two."""

    def __init__(self, pool: Pool, settings: StradaptiveSettings) -> None:
        self._pool = pool
        self._scale = None if settings.prior_range is None else parse_range("prior_range", settings.prior_range)
        self._usual = (len(pool) - 1) // 2
        if settings.entry is not None:
            self._usual = int(self._numbered(np.array([settings.entry], float), "entry is", "Choose one of those.")[0])
        self.question: Question | None = None
        self._by_option = np.empty(0, np.intp)
        if settings.entry_question is not None:
            asked = parse_entry_question(settings.entry_question)
            options = tuple(Option(Text(words)) for words in asked.options)
            self.question = Question("single_choice", Text(asked.text), options, shuffle=False)
            numbers = np.array(asked.strata, float)
            self._by_option = (
                self._scaled(numbers, 0.5, 9.5)
                if any(asked is own for own in FIGURE_3.values())
                else self._numbered(numbers, "entry_question names the stratum", "Choose from those.")
            )

    def strata(self, prior: Floats) -> Ints:
        """(examinees,): the entry stratum for each prior, which is NaN where nothing is known."""
        strata = np.full(len(prior), self._usual)
        known = ~np.isnan(prior)
        if self.question:
            strata[known] = self._chosen(prior[known])
        elif self._scale:
            strata[known] = self._scaled(prior[known], *self._scale)
        else:
            cure = "If priors are on another scale, give it as prior_range, like '0 to 100'."
            strata[known] = self._numbered(prior[known], "A person's prior is", cure)
        return strata

    def _chosen(self, options: Floats) -> Ints:
        count = len(self._by_option)
        if len(odd := options[~np.isin(options, np.arange(1, count + 1))]):
            raise UserError(f"The entry question has no option {odd[0]:g}. Give the option's number, 1 to {count}.")
        return self._by_option[options.astype(np.intp) - 1]

    def _scaled(self, values: Floats, weakest: float, strongest: float) -> Ints:
        planned = self._pool.planned
        return self._nearest(planned[0] + equal_parts(values, weakest, strongest, len(planned)))

    def _numbered(self, numbers: Floats, what: str, cure: str) -> Ints:
        first, last = self._pool.planned[0], self._pool.planned[-1]
        if len(odd := numbers[(numbers < first) | (numbers > last)]):
            raise UserError(f"{what} {odd[0]:g}, but the strata run from {first} to {last}. {cure}")
        return self._nearest(numbers)

    def _nearest(self, numbers: Floats | Ints) -> Ints:
        return np.searchsorted((self._pool.numbers[:-1] + self._pool.numbers[1:]) / 2, numbers)
