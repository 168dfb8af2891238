"""The author's pages: their platforms, the activities in each, and how the grades are getting on."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from tailorcat.server.author.giving.frame import sent
from tailorcat.server.author.owned import author_of
from tailorcat.server.lti import registering, statuses
from tailorcat.server.lti.framing import address
from tailorcat.server.lti.models import Link, Platform
from tailorcat.server.lti.places import stop_joining_by_name
from tailorcat.server.services.writing import writing


def _owned(request: HttpRequest) -> QuerySet[Platform]:
    return Platform.objects.filter(owner=author_of(request)).select_related("registration")


@login_required
def platforms(request: HttpRequest) -> HttpResponse:
    form = registering.NameForm(sent(request))
    if form.is_valid():
        return redirect("lti_platform", registering.begin(author_of(request), form.cleaned_data["name"]).pk)
    failing = Count("links__grades", filter=Q(links__grades__tries__gt=0))
    context = {"platforms": _owned(request).annotate(failing=failing).order_by("pk"), "form": form}
    return render(request, "tailorcat/lti/platforms.html", context)


@login_required
def platform(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(_owned(request), pk=pk)
    form = registering.DetailsForm(found, sent(request))
    if form.is_valid() and form.save():
        messages.success(request, _("The platform is registered. Add a test to a course there."))
        return redirect("lti_platform", pk)
    links = found.links.select_related("test").annotate(
        sent=Count("grades", filter=Q(grades__due=None, grades__percent__isnull=False)),
        waiting=Count("grades", filter=Q(grades__due__isnull=False, grades__tries=0)),
        failing=Count("grades", filter=Q(grades__tries__gt=0)),
    )
    context = {name: address(f"lti_{name}", found) for name in ("login", "launch", "keys")} | {
        "platform": found,
        "form": form,
        "links": [(link, statuses.why_none_are_sent(link)) for link in links.order_by("-pk")],
        "secure": settings.PUBLIC_URL.startswith("https://"),
    }
    return render(request, "tailorcat/lti/platform.html", context)


@login_required
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(_owned(request), pk=pk)
    if request.method != "POST":
        return render(request, "tailorcat/lti/remove.html", {"platform": found})
    with writing():
        found.registration.delete()
    return redirect("lti_platforms")


@login_required
def link(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Link.objects.select_related("test"), pk=pk, platform__owner=author_of(request))
    if request.method != "POST":
        return render(request, "tailorcat/lti/link.html", statuses.results(found))
    with writing():
        if "shut" in request.POST:
            stop_joining_by_name(found.test, author_of(request))
            messages.success(request, _("Nobody can join by typing a name any more."))
        else:
            found.grades.exclude(percent=None, due=None).update(due=timezone.now(), tries=0, problem="")
            messages.success(request, _("The grades will be sent in a moment."))
    return redirect("lti_link", pk)
