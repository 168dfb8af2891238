"""What the API stores of its own."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from tailorcat.server.models import Examinee, Test


class Token(models.Model):
    """It can do all that its owner can. Revoking it deletes it."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    """Its last characters, to tell which one a program holds."""
    created = models.DateTimeField(default=timezone.now)


class Handle(models.Model):
    """Whom a caller means by a name. A namesake who walked in at the open link has none."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=200)
    examinee = models.OneToOneField(Examinee, models.CASCADE, related_name="+")

    class Meta:
        constraints = (models.UniqueConstraint(fields=("test", "name"), name="one_person_a_handle"),)
