"""Prometheus metrics. Requests are this process's own. The rest is read from the database when it is asked for."""

from collections.abc import Iterator
from functools import cache
from hmac import compare_digest

from django.db.models import Exists, Max, Min, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

from tailorcat.server.models import Answer, Attempt, Entry, Lease, Release, Test
from tailorcat.server.watch.probes import asking, plain

BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10

_registry = CollectorRegistry()
_requests = Counter("tailorcat_requests", "Requests answered.", ("method", "route", "status"), registry=_registry)
_seconds = Histogram("tailorcat_request_seconds", "Time to answer.", ("route",), buckets=BUCKETS, registry=_registry)


def count(method: str, route: str, status: int, seconds: float) -> None:
    requests, latency = _series(method, route, status)
    requests.inc()
    latency.observe(seconds)


@cache
def _series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _requests.labels(method, route, status), _seconds.labels(route)


def refit_lag() -> float:
    """The age, in seconds, of the oldest answer that should be in its test's results and is not."""
    fitted = Release.objects.filter(test=OuterRef("pk")).order_by("-pk").values("last_answer")[:1]
    withdrawn = Entry.objects.filter(test=OuterRef("test"), place=OuterRef("place"), withdrawn=True)
    counting = Answer.objects.filter(~Exists(withdrawn), attempt__preview=False, attempt__voided=False)
    waiting = counting.filter(test=OuterRef("pk"), pk__gt=OuterRef("fitted")).order_by("pk").values("answered_at")[:1]
    tests = Test.objects.filter(released=False).annotate(fitted=Coalesce(Subquery(fitted), 0))
    oldest = tests.annotate(since=Subquery(waiting)).aggregate(oldest=Min("since"))["oldest"]
    return max((timezone.now() - oldest).total_seconds(), 0.0) if oldest else 0.0


class _Stored(Collector):
    def __init__(self) -> None:
        self._answers = 0

    def collect(self) -> Iterator[Metric]:
        found = asking(self._read)
        yield GaugeMetricFamily("tailorcat_database_up", "Whether the database answers.", found is not None)
        yield from found or ()

    def _read(self) -> list[Metric]:
        # Counting would read the whole log. The highest id seen is kept, or a deletion would look like a restart.
        self._answers = max(self._answers, Answer.objects.aggregate(last=Max("pk"))["last"] or 0)
        running = Attempt.objects.filter(stop="", preview=False, voided=False).count()
        leased = Lease.objects.filter(name="refit", until__gt=timezone.now()).exists()
        return [
            CounterMetricFamily("tailorcat_answers", "Answers stored, by all servers.", self._answers),
            GaugeMetricFamily("tailorcat_attempts_running", "Attempts started and not ended.", running),
            GaugeMetricFamily("tailorcat_refit_lag_seconds", "Age of the oldest answer not yet fitted.", refit_lag()),
            GaugeMetricFamily("tailorcat_refitter_up", "Whether some server holds the lease to refit.", leased),
        ]


_registry.register(_Stored())
ProcessCollector(registry=_registry)


def metrics(secret: str, request: HttpRequest) -> HttpResponse:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not compare_digest(token.strip().encode(), secret.encode()):
        response = plain("Send the header Authorization: Bearer TOKEN.", 401)
        response["WWW-Authenticate"] = "Bearer"
        return response
    encode, kind = choose_encoder(request.headers.get("Accept", ""))
    return HttpResponse(encode(_registry), kind, headers={"Cache-Control": "no-store"})
