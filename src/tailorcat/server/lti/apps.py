"""The Django application."""

from django.apps import AppConfig


class LtiConfig(AppConfig):
    name = "tailorcat.server.lti"
    label = "tailorcat_lti"
    default_auto_field = "django.db.models.BigAutoField"
