from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from memory.gate import Thresholds
from recall_site.limits import MAX_AUTHORITY, MAX_NAME_LENGTH
from recall_site.models import Tenant, TenantRecord

SIMILARITY_RANGE: list[Any] = [MinValueValidator(0), MaxValueValidator(1)]
AGE_RANGE: list[Any] = [MaxValueValidator(365_000)]


class OnConflict(models.TextChoices):
    LAST_WRITE_WINS = "last-write-wins", "The last write wins, and the conflict is logged"
    QUEUE = "queue", "Queue it for staff"
    REJECT = "reject", "Reject the write"


class MemorySettings(models.Model):
    """Kept apart from the head, which changes with every write and which refunds must therefore not read."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="+")
    min_similarity = models.FloatField(default=0.70, validators=SIMILARITY_RANGE)
    max_age_days = models.PositiveIntegerField(default=180, validators=AGE_RANGE)
    on_conflict = models.CharField(max_length=16, choices=OnConflict, default=OnConflict.LAST_WRITE_WINS)

    class Meta:
        verbose_name_plural = "memory settings"

    def __str__(self) -> str:
        return f"Memory settings of {self.tenant}"

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.min_similarity, self.max_age_days)


class Source(TenantRecord):
    """A provenance that staff have weighed. One that is not listed has no authority."""

    name = models.CharField(max_length=MAX_NAME_LENGTH, help_text="As writers give it in `source`, in any letter case.")
    key = models.CharField(max_length=32, editable=False)
    authority = models.PositiveSmallIntegerField(
        default=0,
        validators=[MaxValueValidator(MAX_AUTHORITY)],
        help_text="0 to 100. A weaker source never retires it.",
    )
    min_similarity = models.FloatField(null=True, blank=True, validators=SIMILARITY_RANGE, help_text="Or the tenant's.")
    max_age_days = models.PositiveIntegerField(
        null=True, blank=True, validators=AGE_RANGE, help_text="Or the tenant's."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "key"], name="source_listed_once")]

    def __str__(self) -> str:
        return self.name
