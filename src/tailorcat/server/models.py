"""What the server stores. Steps and answers are the log; snapshots and provisional standings are caches of it."""

import uuid
from datetime import datetime
from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tailorcat.bank import Item
from tailorcat.server.fields import Document, Words
from tailorcat.server.stored import item_from_json


class QuestionBank(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="banks")
    name = Words(max_length=200)
    remarks = Document(default=list)
    """From the import: {"where", "reason", "skipped"} each."""
    source = models.CharField(max_length=64, blank=True)
    """A digest of what `serve BANK` imported, so that it is published once."""
    draft = models.BooleanField(default=False)
    """Uploaded and previewed, but not yet accepted."""
    reference = models.CharField(max_length=32, blank=True)
    """Names the present reference set (services/references.py)."""
    created = models.DateTimeField(default=timezone.now)


class Media(models.Model):
    bank = models.ForeignKey(QuestionBank, models.CASCADE, related_name="media")
    name = Words(max_length=255)
    data = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("bank", "name"), name="one_file_a_name"),)


class Revision(models.Model):
    """One version of an item. Its content never changes: an edit makes another revision."""

    bank = models.ForeignKey(QuestionBank, models.CASCADE, related_name="revisions")
    position = models.PositiveIntegerField()
    """The item's place in the bank, which all its revisions share."""
    data = Document()
    lineage = models.UUIDField(default=uuid.uuid4, db_index=True)
    """Shared by revisions with the same wording and key, so that what was learned of one holds for the next."""
    current = models.BooleanField(default=True)
    retired = models.BooleanField(default=False)
    pilot = models.BooleanField(default=False)
    in_reference = models.BooleanField(default=False)
    """It stays so when it is retired or reworded."""
    created = models.DateTimeField(default=timezone.now)

    @cached_property
    def item(self) -> Item:
        return item_from_json(self.data)


class Test(models.Model):
    __test__ = False  # Not for pytest to collect.

    class Mode(models.TextChoices):
        EXAM = "exam", _("Exam")
        PRACTICE = "practice", _("Practice")
        SIMULATED = "simulated", _("Simulated")

    class Access(models.TextChoices):
        OPEN = "open", _("Anyone with the link")
        ROSTER = "roster", _("A roster, with personal codes")

    class Shows(models.TextChoices):
        NOTHING = "nothing", _("Only that they have finished")
        LEVEL = "level", _("Their level")
        PERCENT = "percent", _("Their percent and level")

    bank = models.ForeignKey(QuestionBank, models.PROTECT, related_name="tests")
    title = Words(max_length=200)
    slug = models.CharField(max_length=20, unique=True)
    options = Document()
    """`Plan.options()`. Like the questions, they are fixed at publishing."""
    mode = models.CharField(max_length=12, choices=Mode, default=Mode.EXAM)
    access = models.CharField(max_length=12, choices=Access, default=Access.OPEN)
    shows = models.CharField(max_length=12, choices=Shows, default=Shows.PERCENT)
    minutes = models.FloatField(null=True, blank=True)
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    zone = models.CharField(max_length=64, default="UTC")
    """The author's time zone, in which this test's times are typed and shown."""
    ticket = models.UUIDField(null=True, unique=True)
    """Names the sending of the form that published it, so that sending it twice publishes once."""
    levels = Document(default=list)
    """[name, the least percent] for each level, rising from 0."""
    reference = models.CharField(max_length=32, blank=True)
    """Tests of one bank that share this have percents that can be compared."""
    starts = models.PositiveIntegerField(default=0)
    """How many people have started. Kept only where exposure is capped."""
    created = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, blank=True)
    released = models.BooleanField(default=False)
    """Whether the latest release accounts for closing and for every rescoring."""
    revision = models.PositiveIntegerField(default=0)
    """Counts rescorings and deletions, which change the log other than by adding to it."""
    edition = models.PositiveIntegerField(default=0)
    """Counts snapshots."""

    @property
    def frozen(self) -> bool:
        """Whether each result is final on finishing."""
        return bool(self.options["frozen"])

    def is_open(self, now: datetime) -> bool:
        return not self.is_over(now) and (self.opens_at is None or now >= self.opens_at)

    def is_over(self, now: datetime) -> bool:
        return self.closed_at is not None or (self.closes_at is not None and now >= self.closes_at)


class Entry(models.Model):
    """An item's part in a test."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="entries")
    place = models.PositiveIntegerField()
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="entries")
    """The question as it is shown and marked now. Each step names the revision that it showed."""
    known = Document(default=dict)
    """Fields of Item: what earlier tests had taught when this one was published."""
    taught = Document(null=True)
    """What this test's own answers add, once it is a closed exam: nine numbers of evidence, and their count."""
    use = models.CharField(max_length=8, blank=True)
    in_reference = models.BooleanField(default=False)
    """As in Item, and as they were at publishing."""
    withdrawn = models.BooleanField(default=False)
    shown = models.PositiveIntegerField(default=0)
    """Kept only where exposure is capped."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=("test", "place"), name="one_entry_a_place"),)


class Learner(models.Model):
    """One person across an author's tests."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="learners")
    name = Words(max_length=200)
    key = Words(max_length=255)
    """What a later roster knows them by."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=("owner", "key"), name="one_learner_a_key"),)


class Examinee(models.Model):
    test = models.ForeignKey(Test, models.CASCADE, related_name="examinees")
    learner = models.ForeignKey(Learner, models.SET_NULL, null=True, related_name="examinees")
    name = Words(max_length=200)
    nonce = models.UUIDField(default=uuid.uuid4)
    """With the secret key, this gives the personal code, which is never stored."""
    code_digest = models.CharField(max_length=64)
    extra_time = models.PositiveIntegerField(default=0)
    """In percent: 100 is double time."""
    prior = models.FloatField(null=True, blank=True)
    preview = models.BooleanField(default=False)
    """The author trying the test. Their answers teach nothing and are in no results."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=("test", "code_digest"), name="one_person_a_code"),)


class Attempt(models.Model):
    TIME_UP, CLOSED = "time_up", "closed"

    test = models.ForeignKey(Test, models.CASCADE, related_name="attempts")
    examinee = models.OneToOneField(Examinee, models.CASCADE, related_name="attempt")
    preview = models.BooleanField(default=False)
    prior = models.FloatField(null=True)
    started_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    stop = models.CharField(max_length=20, blank=True)
    """Empty while it runs; then a Stop's name in lower case, or TIME_UP or CLOSED."""
    accepted = models.BooleanField(default=False)
    """The author has decided that it is graded although incomplete."""
    voided = models.BooleanField(default=False)
    """Its answers stay in the log, but teach nothing and earn no result."""
    seen = Document(default=list)
    """The places of the questions that the learner had met before."""
    first_level = Words(max_length=200, blank=True)
    """The level of the first result after finishing, to tell whose has moved since."""
    set_level = Words(max_length=200, blank=True)
    """The author's decision, in place of the level that the answers give."""

    class Meta:
        indexes = (models.Index(fields=("deadline",), condition=models.Q(stop=""), name="running_by_deadline"),)

    @property
    def incomplete(self) -> bool:
        return self.stop in (self.TIME_UP, self.CLOSED)

    @property
    def graded(self) -> bool:
        """Whether it gets a level. Otherwise quitting after a lucky start would pay."""
        return bool(self.stop) and not self.voided and (self.accepted or not self.incomplete)


class Step(models.Model):
    """A question put to someone."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="steps", db_index=False)
    number = models.PositiveIntegerField()
    """From 0: how many answers came before it."""
    place = models.PositiveIntegerField()
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    order = Document(default=list)
    """The options' places in the revision, in the order shown."""
    draft = Document(null=True)
    """A response selected but not sent, which counts if time runs out."""
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("attempt", "number"), name="one_question_a_step"),
            models.UniqueConstraint(fields=("attempt", "place"), name="no_question_twice"),
        )


class Answer(models.Model):
    """The answer to the step of the same attempt and number. Ids rise, so the log can be followed (`settled_id`)."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="answers")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="answers", db_index=False)
    number = models.PositiveIntegerField()
    place = models.PositiveIntegerField()
    response = Document()
    """The text typed, or the places in the revision of the options chosen."""
    option = models.SmallIntegerField(default=-1)
    mark = models.SmallIntegerField()
    """As first marked. It never changes."""
    counted = models.SmallIntegerField()
    """Under the key as it now stands."""
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("attempt", "number"), name="one_answer_a_step"),)


class Snapshot(models.Model):
    """What choosing needs of the cohort (sitting/served.py)."""

    test = models.OneToOneField(Test, models.CASCADE, primary_key=True, related_name="snapshot")
    revision = models.PositiveIntegerField()
    version = models.CharField(max_length=20)
    data = models.BinaryField()


class Release(models.Model):
    """Everyone's results from one fit. A final one is never changed, except to take out a deleted person."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="releases")
    final = models.BooleanField()
    revision = models.PositiveIntegerField()
    last_answer = models.PositiveBigIntegerField()
    version = models.CharField(max_length=20)
    """Of the engine that made it."""
    summary = Document()
    data = models.BinaryField()
    """The arrays of services/standings.py, as NumPy's npz."""
    created = models.DateTimeField(default=timezone.now)


class Act(models.Model):
    """Something that an author did to a published test."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="acts")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """Null when the closing time did it."""
    kind = models.CharField(max_length=20)
    detail = Document(default=dict)
    """It names people by attempt id alone, so that deleting one leaves no trace here."""
    at = models.DateTimeField(default=timezone.now)


class Failure(models.Model):
    """A wrong password or code, for throttling."""

    key = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = (models.Index(fields=("key", "at"), name="failures_by_key"),)


class Lease(models.Model):
    """Which worker refits, until when."""

    name = models.CharField(max_length=20, primary_key=True)
    holder = models.CharField(max_length=32)
    until = models.DateTimeField()
