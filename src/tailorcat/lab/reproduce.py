"""The two papers' results, computed again."""

from dataclasses import asdict
from typing import Any

from tailorcat.errors import UserError, listed, suggestion
from tailorcat.lab import cliff1979, weiss1973
from tailorcat.lab.settings import Replication
from tailorcat.results import Result
from tailorcat.settings import take

PAPERS = ("cliff1979", "weiss1973")


def reproduce(paper: str, **options: Any) -> Result:
    """Our figures beside a paper's. `cliff1979` takes `runs` and `seed`; `weiss1973` draws nothing at random."""
    given = {name: value for name, value in asdict(take(Replication, options)).items() if value is not None}
    if options:
        raise UserError(f"reproduce has no setting {listed(options)}. It takes runs and seed.")
    if paper.lower() not in PAPERS:
        raise UserError(f"There is no paper '{paper}'. {suggestion(paper, PAPERS)}")
    return cliff1979.reproduce(**given) if paper.lower() == "cliff1979" else weiss1973.reproduce()
