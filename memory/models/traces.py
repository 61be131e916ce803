from django.db import models
from django.utils import timezone

from memory.models.log import Version
from recall_site.db.bases import History
from recall_site.limits import MAX_REF_LENGTH
from recall_site.models import TenantRecord
from recall_site.values.text import one_line


class Trace(TenantRecord, History):
    """What one recall asked and what it was shown."""

    created_at = models.DateTimeField(default=timezone.now)
    agent = models.CharField(max_length=200)
    channel = models.CharField(max_length=64, blank=True)
    customer_digest = models.CharField(max_length=64, blank=True)
    conversation_id = models.UUIDField(null=True, blank=True)  # If a turn made it: by this, erasure finds a guest's.
    k = models.PositiveSmallIntegerField()
    shelves = models.JSONField()
    run = models.CharField(max_length=MAX_REF_LENGTH, blank=True)
    cached = models.BooleanField(default=False)
    model = models.CharField(max_length=200)
    position = models.BigIntegerField()
    gate = models.JSONField()  # A `memory.recall.traces.Gate`.
    status = models.CharField(max_length=8)
    # Read them with `memory.recall.traces.recalled_in`. They name versions and hold no text, so erasure skips them.
    results = models.JSONField()
    recommended = models.ForeignKey(Version, models.PROTECT, db_index=False, related_name="+", null=True, blank=True)

    # Erasable.
    query = models.TextField(blank=True)
    query_vector = models.BinaryField(null=True)  # Read it with `memory.vectors.from_either_bytes`.
    redacted = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["customer_digest"], name="trace_by_customer"),
            models.Index(fields=["tenant", "id"], name="trace_by_tenant"),
            models.Index(
                fields=["conversation_id"],
                name="trace_by_conversation",
                condition=models.Q(conversation_id__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return one_line(self.query, 80) or "Erased recall"
