"""A tenant's connections, each handed to the check for its kind."""

from collections.abc import Callable

from django.conf import settings

from ledger.connections import Kind
from ledger.models import Connection
from recall_site.errors import Unavailable
from recall_site.sealing import unseal
from support.doctor.channels import check_webchat, check_whatsapp
from support.doctor.connected import Connected
from support.doctor.mail_providers import check_email
from support.doctor.payments import check_callback, check_payout_webhook, check_shopify, check_stripe
from support.doctor.reaching import is_local
from support.doctor.results import Result, failed, warning
from support.doctor.smtp import check_staff_email

CHECKS: dict[str, Callable[[Connected], Result]] = {
    Kind.STRIPE: check_stripe,
    Kind.WEBHOOK: check_payout_webhook,
    Kind.SHOPIFY: check_shopify,
    Kind.CALLBACK: check_callback,
    Kind.STAFF_EMAIL: check_staff_email,
    Kind.EMAIL: check_email,
    Kind.WHATSAPP: check_whatsapp,
    Kind.WEBCHAT: check_webchat,
}
CALLING_IN = (Kind.STRIPE, Kind.SHOPIFY, Kind.EMAIL, Kind.WHATSAPP, Kind.WEBCHAT)


def check_connection(row: Connection) -> Result:
    try:
        values = unseal(row.sealed)
    except Unavailable:
        return failed(
            "It was stored under another secret key, so it cannot be used.",
            "Put that key in RECALL_SECRET_KEY or RECALL_HOME/secret_key. If it is lost, connect again, adding the "
            f"same options as before to: {Connected(row, {}).command}",
        )
    return CHECKS[row.kind](Connected(row, values))


def check_reachable(rows: list[Connection]) -> Result | None:
    kinds = [row.kind for row in rows if row.kind in CALLING_IN]
    if not (kinds and is_local(settings.RECALL_PUBLIC_URL)):
        return None
    return warning(
        f"The outside world must reach Recall for {', '.join(kinds)}, but its address is {settings.RECALL_PUBLIC_URL}",
        "Set RECALL_PUBLIC_URL to the server's public https address.",
    )
