from django.apps import AppConfig


class LedgerConfig(AppConfig):
    name = "ledger"

    def ready(self) -> None:
        from ledger.controls import start_controls
        from recall_site.signals import tenant_created

        tenant_created.connect(start_controls)
