"""A test's log, read from the database into arrays."""

import numpy as np
from django.utils import timezone

from tailorcat.methods.log import Log
from tailorcat.responses import Answers
from tailorcat.server.models import Answer, Test
from tailorcat.server.services.engines import Engine
from tailorcat.server.services.writing import settled_id


class Cohort:
    """Everyone who has answered, in order of their first answer. `catch_up` reads only what is new.

    Previews are left out, except the one named. So are voided attempts, and answers to withdrawn questions.
    """

    def __init__(self, test: Test, engine: Engine, preview: int | None = None) -> None:
        self.test_id, self.revision, self.engine = test.pk, test.revision, engine
        self.levels: dict[str, float] = dict(test.levels)
        self.last_answer, self.read_at = 0, timezone.now()
        self.rows: dict[int, int] = {}
        """By attempt id."""
        self._preview = preview
        self._prior: list[float] = []
        self._entries = np.empty((0, 4), np.int32)

    def catch_up(self) -> bool:
        """Whether there was anything new."""
        self.read_at = timezone.now()
        new = Answer.objects.filter(test_id=self.test_id, pk__gt=self.last_answer, pk__lte=settled_id(Answer))
        columns = (
            "pk",
            "attempt_id",
            "attempt__preview",
            "attempt__voided",
            "attempt__prior",
            "place",
            "counted",
            "option",
        )
        indexes = {place: index for index, place in enumerate(self.engine.places + self.engine.pilot_places)}
        entries: list[int] = []
        rows = new.order_by("pk").values_list(*columns).iterator(10_000)
        for number, attempt, preview, voided, prior, place, counted, option in rows:
            self.last_answer = number
            if place in indexes and not voided and (not preview or attempt == self._preview):
                if attempt not in self.rows:
                    self.rows[attempt] = len(self.rows)
                    self._prior.append(np.nan if prior is None else prior)
                entries.extend((self.rows[attempt], indexes[place], counted, option))
        self._entries = np.concatenate((self._entries, np.array(entries, np.int32).reshape(-1, 4)))
        return bool(entries)

    def log(self) -> Log:
        scored = self._entries[self._entries[:, 1] < len(self.engine.bank)]
        answers = Answers.from_entries((len(self.rows), len(self.engine.bank)), *scored.T)
        return Log.of(answers, np.array(self._prior, float))

    def with_pilots(self) -> Answers:
        """Numbered as in the engine's `whole`."""
        return Answers.from_entries((len(self.rows), len(self.engine.whole)), *self._entries.T)
