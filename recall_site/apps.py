from django.apps import AppConfig
from django.db.backends.signals import connection_created


class RecallSiteConfig(AppConfig):
    name = "recall_site"
    verbose_name = "Shop"

    def ready(self) -> None:
        from recall_site.db.dialects import prepare_connection

        connection_created.connect(prepare_connection)
