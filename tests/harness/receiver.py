"""A shop's own system. It checks each signature with the Standard Webhooks library."""

from standardwebhooks import Webhook

from tests.harness.loopback import Loopback


class Receiver(Loopback):
    def __init__(self, shop, kind, *flags, respond=lambda message: (200, {})):
        super().__init__()
        self.respond, self.messages, self.ids = respond, [], []
        self.secret = shop.command("connect", kind, "--url", f"{self.url}/hook/private-token", *flags).splitlines()[-1]

    def answer(self, method, path, headers, body):
        self.messages.append(Webhook(self.secret).verify(body, dict(headers)))
        self.ids.append(headers["webhook-id"])
        return self.respond(self.messages[-1])

    def types(self):
        return [message["type"] for message in self.messages]
