import django.core.serializers.json
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import recall_site.db.bases
import recall_site.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("id", models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False)),
                ("good_until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="LoginAttempt",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name_digest", models.CharField(max_length=64)),
                ("address_digest", models.CharField(max_length=64)),
            ],
            options={
                "indexes": [models.Index(fields=["created_at"], name="login_attempt_by_time")],
            },
        ),
        migrations.CreateModel(
            name="Tenant",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                (
                    "phone_region",
                    models.CharField(blank=True, help_text="Where numbers without a country code are.", max_length=2),
                ),
                (
                    "time_zone",
                    models.CharField(default="UTC", help_text="The console shows times in it.", max_length=64),
                ),
                (
                    "region",
                    models.CharField(
                        blank=True, help_text="Its rows' home on CockroachDB; else the primary.", max_length=64
                    ),
                ),
                (
                    "is_synthetic",
                    models.BooleanField(default=False, help_text="Holds made-up data, so demos may write to it."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("name",), name="tenant_name_unique")],
            },
        ),
        migrations.CreateModel(
            name="Customer",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=500)),
                ("on_hold", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("erased_at", models.DateTimeField(blank=True, null=True)),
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
            name="ApiKey",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                (
                    "role",
                    models.CharField(
                        choices=[("agent", "Agent"), ("shop", "Shop"), ("reader", "Reader")], max_length=16
                    ),
                ),
                ("channel", models.CharField(blank=True, max_length=64)),
                ("may_verify", models.BooleanField(default=False)),
                (
                    "max_authority",
                    models.PositiveSmallIntegerField(help_text="No source counts for more when this key names it."),
                ),
                ("prefix", models.CharField(help_text="The start of the key, to recognise it by.", max_length=16)),
                ("digest", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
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
                "verbose_name": "key",
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("reviewer", "Reviewer"), ("owner", "Owner")], max_length=16
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
            options={
                "verbose_name": "member of staff",
                "verbose_name_plural": "staff",
                "constraints": [models.UniqueConstraint(fields=("user", "tenant"), name="member_once")],
            },
        ),
        migrations.CreateModel(
            name="Identifier",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("id", "Id"), ("email", "Email"), ("phone", "Phone"), ("handle", "Handle")],
                        max_length=8,
                    ),
                ),
                ("value", models.CharField(blank=True, max_length=255)),
                ("digest", models.CharField(max_length=64)),
                ("is_first_holder", models.BooleanField(help_text="On its own, the string names this customer.")),
                (
                    "customer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="identifiers",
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
            options={
                "indexes": [models.Index(fields=["digest"], name="identifier_by_digest")],
                "constraints": [
                    models.UniqueConstraint(fields=("customer", "digest"), name="identifier_once_per_customer"),
                    models.UniqueConstraint(
                        condition=models.Q(("is_first_holder", True)),
                        fields=("digest",),
                        name="identifier_has_one_first_holder",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField(choices=recall_site.models.event_kinds, max_length=32)),
                ("actor", models.CharField(max_length=200)),
                ("summary", models.TextField()),
                (
                    "details",
                    models.JSONField(blank=True, default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder),
                ),
                (
                    "position",
                    models.BigIntegerField(
                        blank=True, help_text="The place in the memory's log that it took.", null=True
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
            options={
                "verbose_name": "log entry",
                "verbose_name_plural": "log entries",
                "indexes": [
                    models.Index(fields=["tenant", "id"], name="event_by_tenant"),
                    models.Index(fields=["tenant", "kind", "id"], name="event_by_kind"),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="customer",
            index=models.Index(fields=["tenant", "created_at"], name="customer_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="customer",
            index=models.Index(
                condition=models.Q(("on_hold", True)), fields=["tenant", "created_at"], name="customer_on_hold"
            ),
        ),
        migrations.AddIndex(
            model_name="apikey",
            index=models.Index(fields=["tenant", "name"], name="key_by_name"),
        ),
        migrations.AddConstraint(
            model_name="apikey",
            constraint=models.UniqueConstraint(fields=("digest",), name="key_digest_unique"),
        ),
    ]
