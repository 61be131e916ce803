"""A loopback proxy for PostgreSQL's protocol, as far as psycopg2 uses it: a login, then one simple query at a time."""

import socket
import struct
import threading
from contextlib import suppress

ASKS_FOR_ENCRYPTION = {80877103, 80877104}


def message(kind, body):
    return kind + struct.pack("!I", len(body) + 4) + body


class Peer:
    def __init__(self, connection):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.send, self.stream, self.connection = connection.sendall, connection.makefile("rb"), connection

    def body(self):
        if len(header := self.stream.read(4)) < 4:
            raise ConnectionError
        return self.stream.read(int.from_bytes(header) - 4)

    def receive(self):
        return self.stream.read(1), self.body()

    def close(self):
        self.stream.close()
        self.connection.close()


class Session:
    """One client's connection to the server behind the proxy."""

    def __init__(self, client, server):
        self.client, self.server, self.status = client, server, b"I"
        self.statements_in_transaction, self.has_written = 0, False

    @property
    def in_transaction(self):
        return self.status != b"I"

    def log_in(self, parameters):
        while int.from_bytes((startup := self.client.body())[:4]) in ASKS_FOR_ENCRYPTION:
            self.client.send(b"N")
        fields = startup[4:].decode().split("\0")
        self.database = fields[fields.index("database") + 1]
        self.server.send(message(b"", startup))
        while (answer := self.server.receive())[0] != b"Z":
            self.client.send(message(*answer))
            if answer[0] == b"R" and int.from_bytes(answer[1][:4]) not in (0, 12):  # It wants a reply.
                self.server.send(message(*self.client.receive()))
        said = b"".join(message(b"S", f"{name}\0{value}\0".encode()) for name, value in parameters.items())
        self.client.send(said + message(*answer))

    def ask(self, sql):
        """The server's answer, to be handed to the client."""
        self.server.send(message(b"Q", sql.encode() + b"\0"))
        parts = []
        while (answer := self.server.receive())[0] != b"Z":
            parts.append(message(*answer))
        self.status = answer[1]
        return b"".join(parts)

    def fail(self, sqlstate, text):
        return self.ask(f"DO $$ BEGIN RAISE EXCEPTION $m${text}$m$ USING ERRCODE = '{sqlstate}'; END $$")


class Proxy:
    parameters = {}

    def __init__(self, port):
        self.server_port, self.listener = port, socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]

    def answer(self, session, sql):
        raise NotImplementedError

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self.listener.accept()[0]], daemon=True).start()

    def _serve(self, connection):
        session = Session(Peer(connection), Peer(socket.create_connection(("127.0.0.1", self.server_port))))
        try:
            with suppress(OSError):
                session.log_in(self.parameters)
                while (query := session.client.receive())[0] == b"Q":
                    answer = self.answer(session, query[1][:-1].decode())
                    session.statements_in_transaction = (session.statements_in_transaction + 1) * session.in_transaction
                    session.client.send(answer + message(b"Z", session.status))
        finally:
            session.client.close()
            session.server.close()
