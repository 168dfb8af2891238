"""Django's commands, for developers and for `check --deploy`. TAILORCAT_DATA names the data folder."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tailorcat.server.settings"
    execute_from_command_line()
