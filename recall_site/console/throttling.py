"""Limits on guessing passwords. An attempt is counted before it is checked, so a burst cannot outrun the count."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from recall_site.db.transactions import row_locked
from recall_site.models import LoginAttempt
from recall_site.monitoring.current import note

WINDOW = timedelta(minutes=15)
MAX_FOR_A_NAME_FROM_AN_ADDRESS = 5
# Higher, so that a stranger cannot lock the owner out with a handful of guesses from somewhere else.
MAX_FOR_A_NAME = 30
MAX_FROM_AN_ADDRESS = 50


def _digests(name: str, address: str) -> dict[str, str]:
    """People type their password into the name box, so what was typed is not kept."""
    said = {"name_digest": name.strip().casefold(), "address_digest": address}
    return {field: salted_hmac(__name__, ascii(text), algorithm="sha256").hexdigest() for field, text in said.items()}


def may_try(name: str, address: str) -> bool:
    digests = _digests(name, address)
    if _is_within_limits(digests, more=1):  # Looked at first, so that a refusal takes no writer's lock.
        attempt = row_locked(LoginAttempt.objects.create)(**digests)
        if _is_within_limits(digests, more=0):
            return True
        row_locked(attempt.delete)()  # Being refused does not lengthen the wait.
    note(limit="login")
    return False


def _is_within_limits(digests: dict[str, str], *, more: int) -> bool:
    by_name, by_address = (Q(**{field: digest}) for field, digest in digests.items())
    recent = LoginAttempt.objects.filter(created_at__gt=timezone.now() - WINDOW)
    limits = {
        by_name & by_address: MAX_FOR_A_NAME_FROM_AN_ADDRESS,
        by_name: MAX_FOR_A_NAME,
        by_address: MAX_FROM_AN_ADDRESS,
    }
    return all(recent.filter(who).count() + more <= limit for who, limit in limits.items())


@row_locked
def forget_attempts(name: str, address: str) -> None:
    """After a login. It also clears out the old ones."""
    LoginAttempt.objects.filter(Q(**_digests(name, address)) | Q(created_at__lte=timezone.now() - WINDOW)).delete()
