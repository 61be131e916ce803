"""Changing how a tenant's memory behaves."""

from uuid import UUID

from django.core.exceptions import ValidationError

from memory.models import MemorySettings
from recall_site.db.transactions import serializable
from recall_site.errors import InvalidField


@serializable
def configure_memory(
    *, tenant_id: UUID, min_similarity: float | None = None, max_age_days: int | None = None
) -> MemorySettings:
    """Change the settings that are given, and return them all."""
    settings = MemorySettings.objects.select_for_update().get(tenant_id=tenant_id)
    for name, value in {"min_similarity": min_similarity, "max_age_days": max_age_days}.items():
        if value is not None:
            if value != value:  # NaN passes every range check.
                raise InvalidField(name, "must be a number")
            setattr(settings, name, value)
    try:
        settings.clean_fields()
    except ValidationError as error:
        name, problems = next(iter(error.message_dict.items()))
        raise InvalidField(name, problems[0]) from None
    settings.save()
    return settings
