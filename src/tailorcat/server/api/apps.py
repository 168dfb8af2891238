"""The Django application."""

from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "tailorcat.server.api"
    label = "tailorcat_api"
    default_auto_field = "django.db.models.BigAutoField"
