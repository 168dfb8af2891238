"""The Django application."""

from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "tailorcat.server"
    label = "tailorcat"
    default_auto_field = "django.db.models.BigAutoField"
