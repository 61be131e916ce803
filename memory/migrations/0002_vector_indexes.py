from typing import Any

from django.db import migrations

from recall_site.db.dialects import dialect


def add_vector_indexes(apps: Any, schema_editor: Any) -> None:
    # Written out per database: Django's own index classes lose their operator class on CockroachDB.
    for width in (384, 1024, 1536):
        for statement in dialect(schema_editor.connection).vector_index_sql(
            name=f"embedding_nearest_{width}",
            table="memory_embedding",
            prefix="tenant_id, model, shelf",
            column=f"vector_{width}",
            condition="retired_position IS NULL",
        ):
            schema_editor.execute(statement)


class Migration(migrations.Migration):
    atomic = False  # CockroachDB builds a vector index only outside a transaction.
    dependencies = [("memory", "0001_initial")]
    operations = [migrations.RunPython(add_vector_indexes, migrations.RunPython.noop)]
