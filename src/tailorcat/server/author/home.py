"""An author's first page: their tests and their banks."""

from django.contrib.auth.decorators import login_required
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from tailorcat.server.author.banks.receiving import UploadForm
from tailorcat.server.author.owned import author_of
from tailorcat.server.models import QuestionBank, Test


@login_required
def home(request: HttpRequest) -> HttpResponse:
    author, now = author_of(request), timezone.now()
    real = Q(attempts__preview=False, attempts__voided=False)
    tests = Test.objects.filter(bank__owner=author).select_related("bank").defer("bank__remarks")
    counted = tests.annotate(
        started=Count("attempts", filter=real), finished=Count("attempts", filter=real & ~Q(attempts__stop=""))
    )
    banks = QuestionBank.objects.filter(owner=author).defer("remarks")
    in_use = Count("revisions", filter=Q(revisions__current=True, revisions__retired=False))
    context = {
        "tests": [(test, test.is_open(now), test.is_over(now)) for test in counted.order_by("-created")],
        "banks": banks.annotate(questions=in_use).order_by("-created"),
        "form": UploadForm(),
    }
    return render(request, "tailorcat/author/home.html", context)
