from typing import Any

from django.db import migrations

from recall_site.db.dialects import dialect


def leave_room_for_updates(apps: Any, schema_editor: Any) -> None:
    for table in ("ledger_order", "ledger_orderline"):
        for statement in dialect(schema_editor.connection).room_for_updates_sql(table):
            schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial")]
    operations = [migrations.RunPython(leave_room_for_updates, migrations.RunPython.noop)]
