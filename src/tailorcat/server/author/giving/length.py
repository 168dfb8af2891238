"""Whether a test that was given was long enough to grade on, and what would be."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from tailorcat.grading import Percent
from tailorcat.server.author.giving.frame import of_test, show
from tailorcat.server.author.giving.publish_form import PublishForm
from tailorcat.server.models import Test
from tailorcat.server.services import gradebook, releases
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.gradebook import Line

if TYPE_CHECKING:
    from tailorcat.lab.precision import Precision


def shortfall(test: Test, lines: Sequence[Line]) -> "Precision | None":
    """The precision of the grades, if it is too low. It needs no simulation, so the results page can wait for it."""
    from tailorcat.lab.precision import measured_precision

    grades = np.array([line.grade for line in lines if line.grade])
    if not len(grades) or test.mode == Test.Mode.PRACTICE:
        return None
    found = measured_precision(Percent(*grades.T[:3]), round(float(np.median(grades[:, -1]))))
    return None if found is None or found.enough else found


@of_test
def length(request: HttpRequest, test: Test) -> HttpResponse:
    from tailorcat.lab.precision import enough_to_grade

    lines = gradebook.everyone(test, releases.standings_of(test))
    if (short := shortfall(test, lines)) is None:
        return redirect("test_results", test.pk)
    bank, persons = engine_of(test).bank, sum(line.grade is not None for line in lines)
    needed = enough_to_grade(bank, short.length, persons, test.frozen, short).length_needed
    form = PublishForm(test.bank, like=test)
    return show(request, test, "length", short=short, needed=needed, stock=form.stock, form=form)
