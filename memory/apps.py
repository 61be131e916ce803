from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from recall_site.db.dialects import dialect

# Roughly, among versions. A planner that took these columns to be selective would walk a whole shop's memory.
DISTINCT_VALUES = {"tenant_id": 10, "kind": 2, "channel": 4, "outcome": 2, "customer_id": 100, "run": 100}


class MemoryConfig(AppConfig):
    name = "memory"

    def ready(self) -> None:
        from memory.log import start_log
        from memory.vault.keeper import start_keeper
        from recall_site.signals import server_starting, tenant_created

        tenant_created.connect(start_log)
        server_starting.connect(start_keeper)
        post_migrate.connect(self._assume_statistics, sender=self)

    def _assume_statistics(self, **_: Any) -> None:
        dialect().assume_statistics(self.get_model("Version")._meta.db_table, distinct_values=DISTINCT_VALUES)
