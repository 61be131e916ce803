from typing import Any

from django.db import migrations

from memory.search.indexes import indexes
from recall_site.db.dialects import dialect


def add_vector_indexes(apps: Any, schema_editor: Any) -> None:
    database = dialect(schema_editor.connection)
    for width in (384, 1024, 1536):
        for index in indexes(database, width):
            for statement in database.vector_index_sql(index):
                schema_editor.execute(statement)


class Migration(migrations.Migration):
    atomic = False  # CockroachDB builds a vector index only outside a transaction.
    dependencies = [("memory", "0001_initial")]
    operations = [migrations.RunPython(add_vector_indexes, migrations.RunPython.noop)]
