"""Agents that send every request to two servers at once, and repeat it until it is answered."""

import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import httpx

from tests.harness.loopback import wait_until
from tests.harness.shop import ANN, STANDARD_LINES, claim_body

MAX_ORDERS = 1000
GIVE_UP_AFTER_SECONDS = 120


class Clients:
    """For one order after another: two agents' claims for its teapot, a case and a finding, all racing."""

    def __init__(self, shop, stripe, urls):
        self.shop, self.stripe, self.urls = shop, stripe, urls
        self.answers = defaultdict(list)  # By kind and order.
        self.refusals = Counter()  # By server.
        self.orders_done = 0
        self._may_go_on, self._last_order, self._abandoned = threading.Event(), threading.Event(), threading.Event()
        self._http, self._threads = httpx.Client(timeout=60), ThreadPoolExecutor(9)

    def __enter__(self):
        self._racing = self._threads.submit(self._race)
        return self

    def __exit__(self, failure, *_):
        if failure:
            self._abandoned.set()
        self._last_order.set()
        self._may_go_on.set()
        self._racing.exception()
        self._threads.shutdown()
        self._http.close()
        if not failure:
            self._racing.result()

    def pause(self):
        self._may_go_on.clear()

    def wait_until(self, condition):
        """The load runs meanwhile and afterwards, and an answer that no client should get ends the wait."""
        self._may_go_on.set()
        wait_until(lambda: self._racing.result() if self._racing.done() else condition())

    def get_through(self, count):
        """Returns the refs of that many orders, all begun after this call."""
        first = self.orders_done + 1
        self.wait_until(lambda: self.orders_done >= first + count)
        return [f"F{number}" for number in range(first, first + count)]

    def _race(self):
        while self._may_go_on.wait() and not self._last_order.is_set():
            assert self.orders_done < MAX_ORDERS
            shop, ref = self.shop, f"F{self.orders_done}"
            self.stripe.payments[f"pi_{ref}"] = (7100, "gbp")
            order = {"customer": {"email": ANN}, "currency": "GBP", "total": "71.00", "shipping": "5.00"}
            order |= {"lines": STANDARD_LINES, "payment": {"provider": "stripe", "id": f"pi_{ref}"}}
            finding = {"text": f"Parcel {ref} is in Leeds", "subject": ref, "attribute": "town", "value": "Leeds"}
            self._send_to_both(ref, order=(shop.owner, "PUT", f"orders/{ref}", order))
            self._send_to_both(
                ref,
                email=(shop.email, "POST", "decisions", claim_body("teapot", order=ref)),
                whatsapp=(shop.whatsapp, "POST", "decisions", claim_body("teapot", order=ref)),
                case=(shop.owner, "PUT", f"cases/{ref}", {"problem": f"The teapot of {ref} leaks"}),
                finding=(shop.owner, "POST", "findings", finding),
            )
            self.orders_done += 1

    def _send_to_both(self, ref, **requests):
        sent = [
            (kind, self._threads.submit(self._send, first, *request))
            for kind, request in requests.items()
            for first in range(len(self.urls))
        ]
        for kind, answer in sent:
            self.answers[kind, ref].append(answer.result())

    def _send(self, first, api, method, path, body):
        deadline, headers = time.monotonic() + GIVE_UP_AFTER_SECONDS, {"Authorization": f"Bearer {api.key}"}
        urls = islice(cycle(self.urls), first, None)
        while True:
            url = next(urls)
            assert time.monotonic() < deadline, f"{method} {path} was never answered."
            assert not self._abandoned.is_set()
            try:
                response = self._http.request(method, f"{url}/api/v1/{path}", json=body, headers=headers)
            except httpx.TransportError:
                time.sleep(0.01)
                continue
            if response.status_code == 200:
                return response.json()
            assert response.status_code == 503, response.text
            assert int(response.headers["Retry-After"]) > 0
            self.refusals[url] += 1
            time.sleep(0.1)
