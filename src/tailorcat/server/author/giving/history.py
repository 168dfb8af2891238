"""What has been done to a test, and each release of its results."""

from django.http import HttpRequest, HttpResponse

from tailorcat.server.author.giving.acts import describe
from tailorcat.server.author.giving.frame import of_test, page_of, show
from tailorcat.server.models import Test
from tailorcat.server.services import exposure


@of_test
def history(request: HttpRequest, test: Test) -> HttpResponse:
    page = page_of(request, test.acts.select_related("actor").order_by("-pk"))
    acts = [(act, describe(act)) for act in page]
    releases = test.releases.filter(final=True).defer("data", "summary").order_by("-pk")
    uncapped = exposure.as_chosen(test).get("max_exposure") == 1
    return show(request, test, "history", page=page, acts=acts, releases=releases, uncapped=uncapped)
