"""Where the API and its pages live."""

from django.urls import path

from tailorcat.server.api.root import api

urlpatterns = [path("api/v1/", api.urls)]
