from django.db import models
from django.db.models import Q

from memory.models.log import Version
from recall_site.db.bases import History
from recall_site.limits import MAX_NAME_LENGTH, MAX_REF_LENGTH
from recall_site.models import Role, TenantRecord


class Conflict(TenantRecord):
    """A write that is deferred for a person."""

    class Cause(models.TextChoices):
        WEAKER_SOURCE = "weaker_source", "A weaker source would retire a stronger one"
        SAME_TIME = "same_time", "Both state the same time"
        TIME_UNCLEAR = "time_unclear", "The new one is dated before the other was recorded"
        CONTRADICTION = "contradiction", "They contradict, and nothing ranks one above the other"
        UNSURE = "unsure", "They may contradict"
        CLASSIFIER_FAILED = "classifier_failed", "The classifier failed"
        CONTENDED = "contended", "The memory kept changing while the write was being classified"
        STALE_VERSION = "stale_version", "The write was based on an older version"

    class Resolution(models.TextChoices):
        KEEP_EXISTING = "keep_existing"
        KEEP_INCOMING = "keep_incoming"
        KEEP_BOTH = "keep_both"
        MERGE = "merge"

    incoming = models.OneToOneField(Version, models.PROTECT, related_name="conflict")
    rival_ids = models.JSONField(default=list)  # Memory ids.
    cause = models.CharField(max_length=32, choices=Cause)
    digest = models.CharField(max_length=32, blank=True, help_text="Of the write, so that a repeat is queued once.")
    opened_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, blank=True)
    closed_by = models.CharField(max_length=200, blank=True)
    resolution = models.CharField(max_length=16, choices=Resolution, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "opened_at"], condition=Q(closed_at=None), name="conflict_queue"),
            models.Index(fields=["tenant", "opened_at"], condition=Q(closed_at__isnull=False), name="conflict_closed"),
            models.Index(fields=["digest"], condition=Q(closed_at=None), name="conflict_by_digest"),
        ]

    def __str__(self) -> str:
        return str(self.incoming)


class Restatement(TenantRecord, History):
    """A write that said again what a finding already says. It adds no authority and no freshness.

    Its time still matters: a rival that arrives late, dated before it, must not end the finding.
    """

    memory_id = models.UUIDField()
    recorded_at = models.DateTimeField()
    position = models.BigIntegerField(null=True, blank=True, help_text="Only if it adds the finding to a run.")
    valid_from = models.DateTimeField(null=True, blank=True)
    author = models.CharField(max_length=200)
    author_role = models.CharField(max_length=16, choices=Role)
    max_authority = models.PositiveSmallIntegerField()
    # Erased with the finding.
    text = models.TextField()
    source = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    run = models.CharField(max_length=MAX_REF_LENGTH, blank=True)
    labels = models.JSONField(default=dict, blank=True, help_text="Its title, tags, evidence and links.")

    class Meta:
        indexes = [
            models.Index(fields=["memory_id", "valid_from"], name="restatement_by_finding"),
            models.Index(fields=["run", "tenant"], name="restatement_by_run"),
        ]

    def __str__(self) -> str:
        return f"Restatement of {self.memory_id}"
