"""Where the pages for making, watching and grading tests live."""

from django.urls import path
from django.views.generic import RedirectView

urlpatterns = [
    path("banks/<int:pk>/publish/", RedirectView.as_view(url="/"), name="new_test"),
    path("tests/<int:pk>/", RedirectView.as_view(url="/"), name="test"),
]
