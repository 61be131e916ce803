"""Good requests with one value spoilt. Generated ones seldom meet every rule at once, and so stop short of the database."""

import json
from itertools import count

import httpx

from tests.harness.shop import ANN

ODD_JSON = [
    *(
        "null",
        "true",
        "0",
        "-1",
        "1.5",
        "2147483648",
        "9" * 19,
        "9" * 400,
        "1e400",
        "1e-400",
        "NaN",
        "[]",
        "[[]]",
        "{}",
    ),
    *map(json.dumps, ("", " ", "\0", "\ud800", "a\nb", "%_\\'\"", "#", "0", "shipping", "٣", "nan", "999999999999.99")),
    *map(json.dumps, ("ß" * 64, "İ" * 255, "ﷺ" * 255, "😀" * 500, "x" * 20_000, "+" + "4" * 254, "İ" * 253 + "@a")),
    *map(json.dumps, ("1000-01-01T00:00:00+23:59", "9000-12-31T23:59:59-23:59", "2026-01-01T00:00:00+99:00", "KWD")),
]
SPOILT = "the spoilt value"
WHEN = "2026-01-31T10:00:00Z"


def _good_requests(shop, number):
    """By method and path: the key, the ref, and a body that uses every field."""
    memory = {"title": "Mug", "customer": ANN, "source": "desk", "tags": ["mugs"], "links": ["c1"]}
    memory["evidence"] = [{"type": "quote", "value": "It broke"}]
    case = memory | {"problem": "It broke", "resolution": "Refunded", "channel": "email", "outcome": "success"}
    case |= {"verified": True, "occurred_at": WHEN, "expected_version": 0}
    case["action"] = {"type": "refund", "amount": "5", "currency": "GBP"}
    finding = memory | {"text": f"It weighs {number}", "subject": f"mug {number % 50}", "attribute": "weight"}
    finding |= {"value": number, "valid_from": WHEN, "confidence": 0.9, "run": "r"}
    order = {"currency": "GBP", "total": "29", "paid": "29", "shipping": "5", "placed_at": WHEN, "updated_at": WHEN}
    order |= {"status": "open", "disputed": False, "payment": {"provider": "bank", "id": "p"}}
    order["customer"] = {"id": number, "email": f"{number}@example.com", "phone": "", "handle": "", "name": "Bo"}
    order["lines"] = [{"ref": "mug", "name": "Mug", "sku": "M", "quantity": 2, "unit_price": "12", "total": "24"}]
    order["external_refunds"] = [{"id": "re_1", "amount": "1"}]
    claim = {
        "action": "refund",
        "order": "1001",
        "customer": ANN,
        "customer_verified": True,
        "customer_reason": "Broke",
    }
    claim |= {"note": "Seen", "conversation": "t", "trace": None, "idempotency_key": f"key-{number}"}
    by_line = {"lines": [{"ref": "teapot", "quantity": 1, "amount": "0.01"}], "include_shipping": False}
    turn = {"customer": ANN, "customer_verified": True, "message": "Where is it?", "message_id": number}
    return [
        ("PUT", "orders/{ref}", shop.owner, order),
        ("PUT", "cases/{ref}", shop.owner, case),
        ("POST", "findings", shop.owner, finding),
        ("POST", "batches", shop.email, {"writes": [{"kind": "case", "ref": f"b{number}", "problem": "Late"}]}),
        ("POST", "decisions", shop.email, claim | by_line),
        ("POST", "decisions", shop.email, claim | {"amount": "0.01", "currency": "GBP"}),
        ("POST", "recall", shop.reader, {"query": "mug", "k": 5, "customer": ANN, "kinds": ["case"], "run": ""}),
        ("POST", "turns", shop.email, turn | {"conversation": f"t{number}"}),
    ]


def _spoilt(value):
    """A copy for each place in it, with the mark in that place."""
    yield SPOILT
    if isinstance(value, dict):
        yield from (value | {name: one} for name, inner in value.items() for one in _spoilt(inner))
    elif isinstance(value, list):
        yield from ([one] for one in _spoilt(value[0]))


def send_spoilt(server, shop, *, every=1):
    """Returns how many were sent, and the faults. The shop needs order 1001 and case c1."""
    import schemathesis

    schema, numbers, sent, faults = schemathesis.openapi.from_url(f"{server.url}/api/schema"), count(1), 0, []
    with httpx.Client(base_url=f"{server.url}/api/v1/", timeout=60, trust_env=False) as client:

        def send(index, place=None, odd=""):
            number = next(numbers)
            method, path, api, body = _good_requests(shop, number)[index]
            content = json.dumps(body if place is None else list(_spoilt(body))[place])
            headers = {"Authorization": f"Bearer {api.key}", "Content-Type": "application/json"}
            answer = client.request(
                method, path.format(ref=f"r{number}"), content=content.replace(f'"{SPOILT}"', odd), headers=headers
            )
            is_expected = answer.status_code == 200 if place is None else answer.status_code < 500
            if not (is_expected and schema[f"/api/v1/{path}"][method].is_valid_response(answer)):
                faults.append(f"{method} {path} {content} with {odd[:40]}: {answer.status_code} {answer.text[:200]}")

        for index, (*_, body) in enumerate(_good_requests(shop, 0)):
            changes = [(place, odd) for place, _ in enumerate(_spoilt(body)) for odd in ODD_JSON][::every]
            for change in [(), *changes]:
                send(index, *change)
            sent += 1 + len(changes)
    return sent, faults
