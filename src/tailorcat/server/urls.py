"""Where each group of pages lives."""

from django.urls import include, path

from tailorcat.server.lti.settings import INSTALLED as HAS_LTI

urlpatterns = [
    path("t/", include("tailorcat.server.examinee.urls")),
    path("", include("tailorcat.server.api.urls")),
    *([path("lti/", include("tailorcat.server.lti.urls"))] if HAS_LTI else []),
    path("", include("tailorcat.server.author.urls")),
]
