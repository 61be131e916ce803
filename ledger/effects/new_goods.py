"""A completed replacement or exchange leaves lines of its own, which can be claimed in turn."""

from itertools import count

from ledger.models import Effect, OrderLine
from ledger.rules.goods import product_of
from recall_site.limits import MAX_REF_LENGTH


def add_new_goods(effect: Effect) -> None:
    """With the order locked. The caller saves the order."""
    if not effect.new_goods:
        return
    order, facts = effect.order, effect.decision.facts
    lines = {line.id: line for line in order.lines.all()}
    refs, numbers = {line.ref for line in lines.values()}, count(max(line.number for line in lines.values()) + 1)
    added = []
    for share in effect.held_shares:
        old, new = lines[share.line_id], product_of(facts, share.for_sku) if share.for_sku else None
        names = (f"{old.ref[: MAX_REF_LENGTH - 24]}-{effect.new_goods}{f'-{n}' * (n > 1)}" for n in count(1))
        refs.add(ref := next(name for name in names if name not in refs))
        unit_price_minor = new.price_minor if new else old.unit_price_minor
        line = OrderLine(
            order=order,
            number=next(numbers),
            ref=ref,
            name=new.name if new else old.name,
            sku=new.sku if new else old.sku,
            quantity=share.units,
            unit_price_minor=unit_price_minor,
            listed_minor=unit_price_minor * share.units,
            paid_minor=share.worth_minor,
            succeeds=old.id,
            origin=effect.new_goods,
        )
        added.append(line)
    OrderLine.objects.bulk_create(added)
    assert facts.order is not None
    order.top_up(effect.decision.amount_due_minor, paid_at_approval_minor=facts.order.paid_minor)
