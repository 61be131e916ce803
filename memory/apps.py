from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"

    def ready(self) -> None:
        from memory.log import start_log
        from recall_site.tenants import tenant_created

        tenant_created.connect(start_log)
