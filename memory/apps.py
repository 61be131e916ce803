from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"

    def ready(self) -> None:
        from memory.log import start_log
        from memory.vault.keeper import start_keeper
        from recall_site.signals import server_starting, tenant_created

        tenant_created.connect(start_log)
        server_starting.connect(start_keeper)
