from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from memory.gate import Candidate, Thresholds
from memory.vectors import VectorField
from recall_site.db.bases import History, new_id
from recall_site.limits import MAX_NAME_LENGTH, MAX_REF_LENGTH
from recall_site.models import Customer, Role, Tenant, TenantRecord
from recall_site.text import one_line


class Kind(models.TextChoices):
    CASE = "case"
    FINDING = "finding"


class CaseOutcome(models.TextChoices):
    SUCCESS = "success"
    FAILURE = "failure"


class Operation(models.TextChoices):
    ADD = "ADD", "ADD"
    UPDATE = "UPDATE", "UPDATE"
    NOOP = "NOOP", "NOOP"
    SUPERSEDE = "SUPERSEDE", "SUPERSEDE"
    DEFERRED = "DEFERRED", "DEFERRED"


class LogHead(models.Model):
    """The end of a tenant's log. Every memory write locks this row, so position order is commit order."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="+")
    position = models.BigIntegerField(default=0)
    written_at = models.DateTimeField(default=timezone.now)
    # How many vectors are on each shared shelf, which decides between exact and indexed search.
    case_count = models.BigIntegerField(default=0)
    finding_count = models.BigIntegerField(default=0)
    model = models.CharField(max_length=200, blank=True, help_text="The embedding model; set by the first write.")
    model_source = models.TextField(blank=True, help_text="The name or folder that the model was loaded from.")

    def __str__(self) -> str:
        return f"position {self.position}"


class MemorySettings(models.Model):
    """Kept apart from the head, which changes with every write and which refunds must therefore not read."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="+")
    min_similarity = models.FloatField(default=0.70, validators=[MinValueValidator(0), MaxValueValidator(1)])
    max_age_days = models.PositiveIntegerField(default=180, validators=[MaxValueValidator(365_000)])

    class Meta:
        verbose_name_plural = "memory settings"

    def __str__(self) -> str:
        return f"Memory settings of {self.tenant}"

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.min_similarity, self.max_age_days)


class Version(TenantRecord, History):
    """One entry of the log: a case or finding as it stood from `position` until `replaced_position`."""

    memory_id = models.UUIDField(default=new_id, help_text="The same in every version of one case or finding.")
    kind = models.CharField(max_length=8, choices=Kind)
    ref = models.CharField(max_length=MAX_REF_LENGTH)
    number = models.PositiveIntegerField()
    position = models.BigIntegerField()
    replaced_position = models.BigIntegerField(null=True, blank=True)
    recorded_at = models.DateTimeField()
    author = models.CharField(max_length=200)
    author_role = models.CharField(max_length=16, choices=Role)
    channel = models.CharField(max_length=64, blank=True)
    customer = models.ForeignKey(Customer, models.PROTECT, db_index=False, related_name="+", null=True, blank=True)

    verified = models.BooleanField(default=False)
    occurred_at = models.DateTimeField(help_text="The gate counts a memory's age from this time.")
    outcome = models.CharField(max_length=8, choices=CaseOutcome, blank=True)
    action_amount_minor = models.BigIntegerField(null=True, blank=True)
    action_currency = models.CharField(max_length=3, blank=True)

    # Erasable.
    text = models.TextField(blank=True)
    resolution = models.TextField(blank=True)
    source = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    tags = models.JSONField(default=list, blank=True)
    redacted = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "position"], name="one_version_per_position"),
            models.UniqueConstraint(fields=["memory_id", "number"], name="versions_are_numbered"),
            models.UniqueConstraint(
                fields=["tenant", "kind", "ref"], condition=Q(replaced_position=None), name="one_current_version"
            ),
            models.CheckConstraint(
                condition=Q(replaced_position=None) | Q(replaced_position__gt=F("position")),
                name="replaced_after_written",
            ),
        ]
        indexes = [
            models.Index(fields=["customer"], name="version_by_customer"),
            models.Index(fields=["tenant", "kind", "id"], name="version_by_kind"),
        ]

    def __str__(self) -> str:
        return one_line(self.text, 80) or self.ref

    @property
    def is_current(self) -> bool:
        return self.replaced_position is None

    @property
    def shelf(self) -> str:
        """Where a search finds this memory."""
        return self.kind

    def candidate(self, similarity: float) -> Candidate:
        return Candidate(
            similarity=similarity,
            dated=self.occurred_at,
            failed=self.outcome == CaseOutcome.FAILURE,
            has_provenance=bool(self.source),
            verified=self.verified,
            is_open=self.kind == Kind.CASE and not self.resolution,
        )


def held_at(position: int, *, until: str = "replaced_position") -> Q:
    """The rows that were current when the log stood at `position`."""
    return Q(position__lte=position) & (Q(**{until: None}) | Q(**{f"{until}__gt": position}))


class Case(Version):
    """Lets the admin list cases on their own."""

    class Meta:
        proxy = True


class Embedding(TenantRecord):
    """A memory's vector under one model, searchable from `position` until `retired_position`."""

    memory_id = models.UUIDField()
    model = models.CharField(max_length=200)
    shelf = models.CharField(max_length=64)
    position = models.BigIntegerField()
    retired_position = models.BigIntegerField(null=True, blank=True)
    # Erasable. A row uses one column; migration 0002 gives each a vector index.
    vector_384 = VectorField(width=384, null=True)
    vector_1024 = VectorField(width=1024, null=True)
    vector_1536 = VectorField(width=1536, null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["memory_id", "model", "position"], name="one_vector_per_position"),
        ]
        indexes = [
            models.Index(fields=["tenant", "model", "shelf", "retired_position", "position"], name="embedding_by_shelf")
        ]

    def __str__(self) -> str:
        return f"{self.memory_id} under {self.model}"


class Trace(TenantRecord, History):
    """What one recall asked and what it was shown."""

    created_at = models.DateTimeField(default=timezone.now)
    agent = models.CharField(max_length=200)
    channel = models.CharField(max_length=64, blank=True)
    customer_digest = models.CharField(max_length=64, blank=True)
    k = models.PositiveSmallIntegerField()
    shelves = models.JSONField()
    model = models.CharField(max_length=200)
    position = models.BigIntegerField()
    gate = models.JSONField()  # A `memory.traces.Gate`.
    status = models.CharField(max_length=8)
    # A list of `memory.traces.Result`. They name versions and hold no text, so erasure need not touch them.
    results = models.JSONField()
    recommended = models.ForeignKey(Version, models.PROTECT, db_index=False, related_name="+", null=True, blank=True)

    # Erasable.
    query = models.TextField(blank=True)
    query_vector = models.BinaryField(null=True)
    redacted = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["customer_digest"], name="trace_by_customer"),
            models.Index(fields=["tenant", "id"], name="trace_by_tenant"),
        ]

    def __str__(self) -> str:
        return one_line(self.query, 80) or "Erased recall"
