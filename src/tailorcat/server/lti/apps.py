"""The Django application."""
# The Django plugin makes this file depend on lti_tool, which has no types.
# mypy: disable-error-code="import-untyped"

from django.apps import AppConfig


class LtiConfig(AppConfig):
    name = "tailorcat.server.lti"
    label = "tailorcat_lti"
    default_auto_field = "django.db.models.BigAutoField"
