from typing import Any

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import memory.vectors
import recall_site.db.bases
from recall_site.db.dialects import dialect


def add_vector_type(apps: Any, schema_editor: Any) -> None:
    for statement in dialect(schema_editor.connection).vector_extension_sql():
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("recall_site", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(add_vector_type, migrations.RunPython.noop),
        migrations.CreateModel(
            name="LogHead",
            fields=[
                (
                    "tenant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="recall_site.tenant",
                    ),
                ),
                ("position", models.BigIntegerField(default=0)),
                ("written_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("case_count", models.BigIntegerField(default=0)),
                ("finding_count", models.BigIntegerField(default=0)),
                (
                    "model",
                    models.CharField(
                        blank=True, help_text="The embedding model; set by the first write.", max_length=200
                    ),
                ),
                (
                    "model_source",
                    models.TextField(blank=True, help_text="The name or folder that the model was loaded from."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MemorySettings",
            fields=[
                (
                    "tenant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="recall_site.tenant",
                    ),
                ),
                (
                    "min_similarity",
                    models.FloatField(
                        default=0.7,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "max_age_days",
                    models.PositiveIntegerField(
                        default=180, validators=[django.core.validators.MaxValueValidator(365000)]
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memory settings",
            },
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "memory_id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id,
                        help_text="The same in every version of one case or finding.",
                    ),
                ),
                ("kind", models.CharField(choices=[("case", "Case"), ("finding", "Finding")], max_length=8)),
                ("ref", models.CharField(max_length=255)),
                ("number", models.PositiveIntegerField()),
                ("position", models.BigIntegerField()),
                ("replaced_position", models.BigIntegerField(blank=True, null=True)),
                ("recorded_at", models.DateTimeField()),
                ("author", models.CharField(max_length=200)),
                (
                    "author_role",
                    models.CharField(
                        choices=[("agent", "Agent"), ("shop", "Shop"), ("reader", "Reader")], max_length=16
                    ),
                ),
                ("channel", models.CharField(blank=True, max_length=64)),
                ("verified", models.BooleanField(default=False)),
                ("occurred_at", models.DateTimeField(help_text="The gate counts a memory's age from this time.")),
                (
                    "outcome",
                    models.CharField(
                        blank=True, choices=[("success", "Success"), ("failure", "Failure")], max_length=8
                    ),
                ),
                ("action_amount_minor", models.BigIntegerField(blank=True, null=True)),
                ("action_currency", models.CharField(blank=True, max_length=3)),
                ("text", models.TextField(blank=True)),
                ("resolution", models.TextField(blank=True)),
                ("source", models.CharField(blank=True, max_length=500)),
                ("tags", models.JSONField(blank=True, default=list)),
                ("redacted", models.BooleanField(default=False)),
                (
                    "customer",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="recall_site.customer",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="recall_site.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Trace",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("agent", models.CharField(max_length=200)),
                ("channel", models.CharField(blank=True, max_length=64)),
                ("customer_digest", models.CharField(blank=True, max_length=64)),
                ("k", models.PositiveSmallIntegerField()),
                ("shelves", models.JSONField()),
                ("model", models.CharField(max_length=200)),
                ("position", models.BigIntegerField()),
                ("gate", models.JSONField()),
                ("status", models.CharField(max_length=8)),
                ("results", models.JSONField()),
                ("query", models.TextField(blank=True)),
                ("query_vector", models.BinaryField(null=True)),
                ("redacted", models.BooleanField(default=False)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="recall_site.tenant",
                    ),
                ),
                (
                    "recommended",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Case",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("memory.version",),
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("memory_id", models.UUIDField()),
                ("model", models.CharField(max_length=200)),
                ("shelf", models.CharField(max_length=64)),
                ("position", models.BigIntegerField()),
                ("retired_position", models.BigIntegerField(blank=True, null=True)),
                ("vector_384", memory.vectors.VectorField(null=True, width=384)),
                ("vector_1024", memory.vectors.VectorField(null=True, width=1024)),
                ("vector_1536", memory.vectors.VectorField(null=True, width=1536)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="recall_site.tenant",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["tenant", "model", "shelf", "retired_position", "position"], name="embedding_by_shelf"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("memory_id", "model", "position"), name="one_vector_per_position")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(fields=["customer"], name="version_by_customer"),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(fields=["tenant", "kind", "id"], name="version_by_kind"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("tenant", "position"), name="one_version_per_position"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("memory_id", "number"), name="versions_are_numbered"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(
                condition=models.Q(("replaced_position", None)),
                fields=("tenant", "kind", "ref"),
                name="one_current_version",
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("replaced_position", None), ("replaced_position__gt", models.F("position")), _connector="OR"
                ),
                name="replaced_after_written",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["customer_digest"], name="trace_by_customer"),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["tenant", "id"], name="trace_by_tenant"),
        ),
    ]
