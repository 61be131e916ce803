"""django-q2's third migration replaces a primary key, which CockroachDB refuses. This creates the result directly."""

from importlib import import_module

from django.db import migrations
from django.db.migrations.state import ProjectState

APP = "django_q"
NAMES = ("0001_initial", "0002_auto_20150630_1624", "0003_auto_20150708_1326")


def resulting_tables() -> list[migrations.CreateModel]:
    state = ProjectState()
    for name in NAMES:
        import_module(f"{APP}.migrations.{name}").Migration(name, APP).mutate_state(state, preserve=False)
    return [
        migrations.CreateModel(model.name, list(model.fields.items()), model.options, model.bases)
        for model in state.models.values()
    ]


class Migration(migrations.Migration):
    initial = True
    replaces = [(APP, name) for name in NAMES]
    operations = resulting_tables()
