"""Where its pages live. Each registration has addresses of its own, which tell who may frame them."""

from django.urls import path

from tailorcat.server.lti import authoring, launching, visiting

urlpatterns = [
    path("", authoring.platforms, name="lti_platforms"),
    path("platforms/<int:pk>/", authoring.platform, name="lti_platform"),
    path("platforms/<int:pk>/remove/", authoring.remove, name="lti_remove"),
    path("links/<int:pk>/", authoring.link, name="lti_link"),
    path("<uuid:uuid>/keys", launching.keys, name="lti_keys"),
    path("<uuid:uuid>/login", launching.login, name="lti_login"),
    path("<uuid:uuid>/launch", launching.launch, name="lti_launch"),
    path("<uuid:uuid>/visit", visiting.go_on, name="lti_visit"),
]
