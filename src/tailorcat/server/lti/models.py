"""What LTI stores, beside django-lti's registrations and deployments.

The database does not enforce a key that points at the server's own tables, or nobody could be deleted once the extra
was removed. Django cascades while it is installed, and `working.sweep` catches up when it comes back.
"""

from django.conf import settings
from django.db import models
from django.utils import timezone
from lti_tool.models import LtiRegistration

from tailorcat.server.fields import Document
from tailorcat.server.models import Examinee, Test


class Platform(models.Model):
    """An author's registration with one Moodle, Canvas or the like."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_constraint=False)
    registration = models.OneToOneField(LtiRegistration, models.CASCADE, related_name="+")
    site = models.CharField(max_length=200, blank=True)
    """Where people see the platform, if not at its issuer."""
    keys = Document(default=list)
    keys_at = models.DateTimeField(null=True)
    """The platform's public keys, and when they were last asked for."""


class Launch(models.Model):
    """A launch that was accepted. Its nonce can never be accepted again."""

    nonce = models.CharField(max_length=64, unique=True)
    platform = models.ForeignKey(Platform, models.CASCADE, related_name="launches")
    message = Document()
    """The fields of `messages.Message`."""
    at = models.DateTimeField(default=timezone.now, db_index=True)


class Link(models.Model):
    """A test, as an activity in a course."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="links")
    deployment = models.CharField(max_length=255)
    resource = models.CharField(max_length=255)
    test = models.ForeignKey(Test, models.CASCADE, related_name="+", db_constraint=False)
    course = models.CharField(max_length=200, blank=True)
    column = models.TextField(blank=True)
    """The address of its line item in the gradebook, if it has one that takes scores."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=("platform", "deployment", "resource"), name="one_link_an_id"),)


class Place(models.Model):
    """Who a platform's user is in one test, through however many links they reach it."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="places")
    subject = models.CharField(max_length=255)
    test = models.ForeignKey(Test, models.CASCADE, related_name="+", db_constraint=False)
    examinee = models.OneToOneField(Examinee, models.CASCADE, related_name="+", db_constraint=False)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("platform", "subject", "test"), name="one_place_a_user"),)


class Grade(models.Model):
    """The outbox: what one cell of a gradebook should hold. A newer grade replaces one that is still waiting."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="grades")
    place = models.ForeignKey(Place, models.CASCADE, related_name="grades")
    percent = models.FloatField(null=True)
    comment = models.TextField(blank=True)
    basis = models.CharField(max_length=300, blank=True)
    """What the percent rests on. While this stays the same, a provisional percent's drift is not sent."""
    due = models.DateTimeField(null=True, db_index=True)
    """Null when there is nothing to send."""
    stamp = models.DateTimeField(null=True)
    """The timestamp of the latest sending, whether or not it arrived."""
    held_until = models.DateTimeField(default=timezone.now)
    """A sending is under way, and no other may start."""
    tries = models.PositiveIntegerField(default=0)
    problem = models.CharField(max_length=300, blank=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("link", "place"), name="one_grade_a_cell"),)
