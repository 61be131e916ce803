from django.db import models
from django.db.models import Q
from django.utils import timezone

from recall_site.models import TenantRecord


class Recovery(TenantRecord):
    """Catching up with the money that moved after a backup. Until it is confirmed, its tenant stays paused."""

    backup_taken_at = models.DateTimeField()
    restored_at = models.DateTimeField(default=timezone.now)
    was_running = models.BooleanField(help_text="Refunds were not paused in the backup, so confirming resumes them.")
    reconciled = models.JSONField(default=list, blank=True, help_text="The providers that were compared in full.")
    entered = models.JSONField(default=list, blank=True, help_text="The ids of the outside refunds that staff entered.")
    confirmed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "recoveries"
        constraints = [
            models.UniqueConstraint(fields=["tenant"], condition=Q(confirmed_at=None), name="one_open_recovery")
        ]

    def __str__(self) -> str:
        return f"Recovery from the backup of {self.backup_taken_at}"
