"""Where each group of pages lives."""

from django.urls import include, path

urlpatterns = [
    path("t/", include("tailorcat.server.examinee.urls")),
    path("", include("tailorcat.server.author.urls")),
]
