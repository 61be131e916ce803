"""Mistakes that a change to Recall could make, patched in from outside. The simulator must catch each."""

from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

from django.db.models import F

from ledger.decisions import service as claims
from ledger.effects import settle
from ledger.models import Decision, Effect, Product
from ledger.policy.controls import read_controls
from ledger.policy.policies import policy_facts
from ledger.providers.webhook import Webhook
from ledger.replay import service as replays
from memory.log.writer import Log
from memory.models import Version


def dropped_lock():
    """An action is completed or failed without its order's lock. Only a race shows it."""
    return patch.object(settle, "lock", lambda id: Effect.objects.select_related("order").get(pk=id))


def resend_under_a_new_key():
    ask = Webhook._ask
    return patch.object(
        Webhook, "_ask", lambda self, type, key, row, data: ask(self, type, f"{key}-{row.attempts}", row, data)
    )


def repeat_refused():
    answered_before = claims.answered_before

    def refuse(*key):
        if answered_before(*key):
            raise claims.KeyReused("This key has been used.")

    return patch.object(claims, "answered_before", refuse)


def stock_released_twice():
    """Never below nothing, which the database would refuse by itself."""
    free_stock = settle._free_stock

    def twice(effect):
        reservations = list(effect.reservations.all())
        free_stock(effect)
        for one in reservations:
            Product.objects.filter(pk=one.product_id, reserved__gte=one.units).update(
                reserved=F("reserved") - one.units
            )

    return patch.object(settle, "_free_stock", twice)


def lost_retired_fact():
    """Its rows stay, so the log has no gap, but its words go."""
    flush = Log.flush

    def forgetful(log):
        flush(log)
        retired = Version.objects.exclude(valid_to=None).values("memory_id")
        Version.objects.filter(memory_id__in=retired).update(text="")

    return patch.object(Log, "flush", forgetful)


@contextmanager
def replay_under_todays_policy():
    replay = replays._replay

    def today(decision: Decision, *options):
        decision.facts = replace(decision.facts, policy=policy_facts(read_controls(decision.tenant_id).policy_id))
        return replay(decision, *options)

    with patch.object(replays, "_replay", today):
        yield
