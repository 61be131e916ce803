"""An effect's two ends. Completing it releases its money once; failing it gives everything back."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from uuid import UUID

import msgspec
from django.utils import timezone

from ledger.differences import list_difference
from ledger.effects.new_goods import add_new_goods
from ledger.effects.staff_claims import claim_late_return, claim_what_is_left
from ledger.line_totals import LineChange, give_back
from ledger.models import Callback, Effect, Order, Product
from ledger.news import call_back
from ledger.order_history import keep_past
from ledger.payouts.release import release_money
from ledger.payouts.settle import ERASED_REASON
from ledger.policy.controls import open_recovery, read_controls
from ledger.policy.counters import void_counter
from ledger.rules.actions import ACTIONS
from ledger.rules.facts import SHIPPING, Fulfilment, Share
from recall_site.db.transactions import row_locked
from recall_site.errors import InvalidField, Refused
from recall_site.models import Identifier
from recall_site.values.text import one_line

Status = Effect.Status
Totals = dict[str, int]  # Units, by line id.


def lock(effect_id: UUID) -> Effect:
    """The order's row guards its effects, as it does its refunds."""
    order = Order.objects.select_for_update().get(pk__in=Effect.objects.filter(pk=effect_id).values("order"))
    return order.effects.get(pk=effect_id)


@row_locked
def complete_effect(*, effect_id: UUID, actor: str, received: Mapping[str, int] | None = None) -> Effect:
    """It is done, or the goods are back. `received` has the totals so far by ref, so a repeat changes nothing."""
    effect = lock(effect_id)
    totals = _totals(effect, received)
    if effect.has_expired:
        claim_late_return(effect, totals, actor)
    elif effect.status == Status.WAITING:
        complete(effect, actor, totals)
    elif effect.status == Status.FAILED or (effect.awaits_goods and totals != effect.received):
        noun = ACTIONS[effect.action].words.noun
        raise Refused(f"This {noun} was closed, and what it held has been released. Claim it again.", code="closed")
    return effect


@row_locked
def fail_effect(*, effect_id: UUID, actor: str, reason: str = "") -> Effect:
    effect = lock(effect_id)
    if effect.status == Status.WAITING:
        fail(effect, actor, reason or "No reason was given.")
    elif effect.status == Status.DONE and not effect.was_cut_short:
        raise Refused(f"This {ACTIONS[effect.action].words.noun} is already done.", code="already_done")
    return effect


def _totals(effect: Effect, received: Mapping[str, int] | None) -> Totals:
    asked = effect.asked
    if received is None:
        return asked
    ids = {line["ref"]: line["line_id"] for line in effect.decision.lines}
    totals = dict(effect.received)
    known = ids if received.keys() <= ids.keys() else _other_refs(effect) | ids
    for index, (ref, quantity) in enumerate(received.items()):
        if ref not in known:
            raise InvalidField(
                f"lines[{index}].ref", f"is not one of this action's lines: {', '.join(ids) or 'it has none'}"
            )
        if quantity > asked[known[ref]]:
            raise InvalidField(
                f"lines[{index}].quantity", f"is more than the {asked[known[ref]]} that this action covers"
            )
        if quantity > totals.get(known[ref], 0):  # A lower total is an older message.
            totals[known[ref]] = quantity
    if not effect.awaits_goods and any(totals.get(id) != asked[id] for id in ids.values()):
        raise InvalidField("lines", "can be given in part only for goods that come back")
    return totals if effect.awaits_goods else asked


def _other_refs(effect: Effect) -> dict[str, str]:
    """A receipt, like a claim, may name new goods by the old line's ref, or by one that a sync has given them since."""
    lines, named = {line.id: line for line in effect.order.lines.all()}, defaultdict(list)
    for id in effect.asked:
        line = lines.get(UUID(id))
        while line:
            named[line.ref].append(id)
            line = lines[line.succeeds] if line.succeeds else None
    return {ref: ids[0] for ref, ids in named.items() if len(set(ids)) == 1 and ref != SHIPPING}


def complete(effect: Effect, actor: str, totals: Totals | None = None) -> None:
    """With its order locked, while it waits. Goods that have not all come leave it waiting."""
    order, asked = effect.order, effect.asked
    totals = asked if totals is None else totals
    if effect.awaits_goods and totals == effect.received:
        return
    keep_past(order)
    is_whole = totals == asked
    _release(effect, money_for(effect, totals), _shares_for(effect, totals))
    effect.received = totals if effect.awaits_goods else {}
    if is_whole:
        _settle(effect, Status.DONE, actor, "")
        add_new_goods(effect)
        effect.reservations.update(completed_at=effect.settled_at)
        changes = ACTIONS[effect.action].order_changes(_new_address(effect))
        vars(order).update({name: value for name, value in changes.items() if value})
    effect.save()
    order.save()
    call_back(effect.decision, Callback.Event.ACTION_DONE if is_whole else Callback.Event.ACTION_PART_RECEIVED)
    if order.fulfilment == Fulfilment.CANCELLED:
        fail_what_is_too_late(order)
    if _stops_order(effect):
        claim_what_is_left(effect)


def money_for(effect: Effect, totals: Totals) -> int:
    """What completing it this far would release."""
    if totals == effect.asked:
        return effect.reserved_minor
    return sum(share.amount_minor for share in _shares_for(effect, totals)) if effect.pays_by_parcel else 0


def _shares_for(effect: Effect, totals: Totals) -> list[Share]:
    """The units up to these totals that have not yet been paid for."""
    return [_part(share, totals, _paid_for(effect)) for share in effect.held_shares]


def _new_address(effect: Effect) -> dict[str, str]:
    """One that names nobody is still for the same person."""
    address, name = dict(effect.decision.address), effect.order.shipping_address.get("name")
    return {"name": name} | address if address and name else address


def _paid_for(effect: Effect) -> Totals:
    return effect.received if effect.pays_by_parcel else {}


def _part(share: Share, until: Totals, since: Totals) -> Share:
    """The units between two totals, priced by running totals so that the parcels add up to the penny."""
    high, low = (totals.get(str(share.line_id), 0) for totals in (until, since))
    high_minor, low_minor = ((2 * share.amount_minor * n + share.units) // (2 * share.units) for n in (high, low))
    return replace(share, units=high - low, amount_minor=high_minor - low_minor)


def _release(effect: Effect, amount_minor: int, shares: list[Share]) -> None:
    if amount_minor:
        effect.reserved_minor -= amount_minor
        effect.order.reserved_minor -= amount_minor
        release_money(effect, amount_minor, shares, read_controls(effect.tenant_id))


def fail(effect: Effect, actor: str, reason: str, *, has_expired: bool = False) -> None:
    """With its order locked, while it waits. What has already come back and been paid for stays so."""
    order, kept, freed = effect.order, [], []
    keep_past(order)
    for share in effect.held_shares:
        paid = _part(share, _paid_for(effect), {})
        kept += [paid] if paid.units else []
        money = share.amount_minor + share.moved_minor - paid.amount_minor
        units = share.units - paid.units
        freed.append(LineChange(share.line_id, refunded_minor=-money, refunded_units=-units, held_minor=-money))
    give_back(freed)
    order.refunded_minor -= effect.reserved_minor
    order.reserved_minor -= effect.reserved_minor
    order.recount_after_release()
    order.save()
    _free_stock(effect)
    effect.amount_minor -= effect.reserved_minor
    effect.shares, effect.reserved_minor, effect.has_expired = msgspec.to_builtins(kept), 0, has_expired
    _settle(effect, Status.DONE if kept else Status.FAILED, actor, reason)
    effect.save()
    if effect.given_minor:
        void_counter(effect)
    ending = "was closed with only part received" if effect.received else "has failed"
    list_difference(
        effect.tenant_id, f"{named(effect)} {ending}, and the customer may need your help. Its page says why.", order
    )
    call_back(effect.decision, Callback.Event.ACTION_FAILED)


def named(effect: Effect) -> str:
    return f"The {ACTIONS[effect.action].words.noun} {effect.id} on order {effect.order.ref}"


def _free_stock(effect: Effect) -> None:
    units = dict(effect.reservations.values_list("product_id", "units"))
    products = list(Product.objects.select_for_update().filter(pk__in=units).order_by("key"))
    for product in products:
        product.reserved -= units[product.id]
        product.rebalance()
    written = ["reserved", "promisable"]
    Product.objects.bulk_create(products, update_conflicts=True, unique_fields=["id"], update_fields=written)
    effect.reservations.all().delete()


def _settle(effect: Effect, status: Effect.Status, actor: str, remark: str) -> None:
    effect.status, effect.settled_at, effect.settled_by = status, timezone.now(), actor
    effect.remark = remark and (ERASED_REASON if effect.decision.redacted else one_line(remark, 500))
    # The connection may yet carry out what has failed here. It is asked, once any call that is under way has ended.
    may_yet_be_done = status == Status.FAILED and effect.first_sent_at and not effect.awaits_goods
    effect.next_attempt_at = (effect.leased_until or effect.settled_at) if may_yet_be_done else None
    effect.leased_until = effect.waiting_since = effect.expires_at = None


def fail_what_is_too_late(order: Order) -> None:
    """With the order locked, after its state has changed. It is too late to stop, redirect or swap what has gone."""
    for effect in order.effects.filter(status=Status.WAITING, fails_once_sent=True).order_by("id"):
        if (reason := _why_too_late(order, effect)) and not _may_have_been_in_time(effect):
            fail(effect, "Recall", reason)


def _may_have_been_in_time(effect: Effect) -> bool:
    """After a restore, it may have been done and the order then sent. The recovery finds out before it ends."""
    return not _stops_order(effect) and open_recovery(effect.tenant_id) is not None


def _stops_order(effect: Effect) -> bool:
    return Fulfilment.CANCELLED in ACTIONS[effect.action].order_changes(None).values()


def _why_too_late(order: Order, effect: Effect) -> str:
    claimant = Identifier.objects.filter(customer=order.customer_id, digest=effect.decision.customer_digest)
    if effect.decision.address and not claimant.exists():
        return "The order is now another customer's."
    if order.fulfilment == Fulfilment.CANCELLED:
        if not _stops_order(effect):
            return "The order has been cancelled."
        return "Some of the order was sent before it was cancelled." if order.shipments else ""
    if order.fulfilment in (None, Fulfilment.UNFULFILLED):
        return ""
    sent, refs = order.sent_units, [line["ref"] for line in effect.decision.lines]
    if not effect.new_goods or sent is None or any(sent.get(ref) for ref in refs):
        return "The order has been sent."
    # A shipment may list goods that were swapped before under the ref of the old ones.
    was_swapped = order.lines.filter(pk__in=effect.asked).exclude(succeeds=None).exists()
    return "The order has been sent." if was_swapped else ""
