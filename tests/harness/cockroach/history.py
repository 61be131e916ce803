"""AS OF SYSTEM TIME, played by PostgreSQL snapshots: one is held open after each commit."""

import time
from collections import deque
from decimal import Decimal

import psycopg2

WINDOW_COMMITS = 25


class History:
    def __init__(self, url):
        self.url, self.moments = url, deque()
        self.keep()

    def keep(self):
        held = psycopg2.connect(self.url)
        held.set_session(isolation_level="REPEATABLE READ", readonly=True)
        self.moments.append((Decimal(time.time_ns()), _one(held, "SELECT pg_export_snapshot()"), held))
        if len(self.moments) > WINDOW_COMMITS:
            self.moments.popleft()[2].close()

    def written_at(self, rest_of_query):
        """When the row became what it is now. Before the window, that is its first instant."""
        sql = f"SELECT xmin::text {rest_of_query}"
        newest = _one(self.moments[-1][2], sql)
        return next(at for at, _, held in self.moments if _one(held, sql) == newest)

    def snapshot_at(self, timestamp):
        """None if it has left the window."""
        return next((name for at, name, _ in reversed(self.moments) if at <= Decimal(timestamp)), None)

    def close(self):
        for _, _, held in self.moments:
            held.close()


def _one(connection, sql):
    cursor = connection.cursor()
    cursor.execute(sql)
    return (cursor.fetchone() or [None])[0]
