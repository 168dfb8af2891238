"""Where the author's pages live."""

from django.contrib.auth.views import LogoutView
from django.urls import include, path

from tailorcat.server.author import home, signing_in

urlpatterns = [
    path("", home.home, name="home"),
    path("login/", signing_in.login, name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/", signing_in.change_password, name="password"),
    path("setup/<int:pk>/<token>/", signing_in.setup, name="setup"),
    path("demo/<token>/", signing_in.demo, name="demo"),
    path("banks/", include("tailorcat.server.author.banks.urls")),
    path("", include("tailorcat.server.author.test_urls")),
]
