import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
from django.db import migrations, models

import ledger.models.connections
import ledger.models.decisions
import recall_site.db.bases


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memory", "0001_initial"),
        ("recall_site", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Order",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("ref", models.CharField(max_length=255)),
                ("key", models.TextField()),
                ("currency", models.CharField(max_length=3)),
                ("total_minor", models.BigIntegerField()),
                ("stated_paid_minor", models.BigIntegerField(help_text="What the shop last said was paid.")),
                ("paid_minor", models.BigIntegerField(help_text="Never less than what Recall has paid back.")),
                ("placed_at", models.DateTimeField(blank=True, null=True)),
                ("status", models.CharField(blank=True, max_length=255)),
                ("stated_disputed", models.BooleanField(default=False)),
                (
                    "disputes",
                    models.JSONField(blank=True, default=dict, help_text="The provider's, by id: open, lost or won."),
                ),
                ("payment_provider", models.CharField(blank=True, max_length=255)),
                ("payment_id", models.CharField(blank=True, max_length=255)),
                (
                    "updated_at",
                    models.DateTimeField(
                        blank=True, help_text="When the shop's own system last changed it.", null=True
                    ),
                ),
                ("synced_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "history_from",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="It can be read as it was from then on."
                    ),
                ),
                (
                    "import_digests",
                    models.JSONField(blank=True, default=list, help_text="Of the rows that it was imported from."),
                ),
                ("refunded_minor", models.BigIntegerField(default=0)),
                ("external_refunded_minor", models.BigIntegerField(default=0)),
                (
                    "claim_count",
                    models.PositiveIntegerField(default=0, help_text="Decisions that a later claim must look at."),
                ),
                (
                    "frozen",
                    models.BooleanField(default=False, help_text="Set when more has been refunded than was paid."),
                ),
                ("reported_refunded_minor", models.BigIntegerField(default=0, help_text="The highest such figure.")),
                (
                    "reported_external_minor",
                    models.BigIntegerField(default=0, help_text="The part that cannot have been ours."),
                ),
                (
                    "unexplained_minor",
                    models.BigIntegerField(default=0, help_text="The part that may be ours; staff must look."),
                ),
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
            name="ExternalRefund",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("ref", models.CharField(max_length=255)),
                ("amount_minor", models.BigIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[("counted", "Counted"), ("doubtful", "Doubtful"), ("void", "Void")],
                        default="counted",
                        max_length=8,
                    ),
                ),
                (
                    "maybe_refund_id",
                    models.UUIDField(blank=True, help_text="A manual refund of ours that it may be.", null=True),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="external_refunds",
                        to="ledger.order",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Difference",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("key", models.CharField(help_text="What it is about, so that it is listed once.", max_length=64)),
                ("summary", models.TextField()),
                ("opened_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                ("closed_by", models.CharField(blank=True, max_length=200)),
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
                    "order",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.order",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField()),
                ("agent", models.CharField(help_text="The key's name, or the member of staff.", max_length=200)),
                ("channel", models.CharField(blank=True, max_length=64)),
                ("key_digest", models.CharField(blank=True, max_length=64)),
                ("fingerprint", models.CharField(max_length=64)),
                ("order_ref", models.CharField(help_text="As the claim gave it.", max_length=255)),
                ("customer_digest", models.CharField(max_length=64)),
                ("customer_verified", models.BooleanField()),
                ("claim_digest", models.CharField(max_length=32)),
                ("rules_version", models.PositiveSmallIntegerField()),
                ("inputs", models.JSONField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[("approved", "Approved"), ("declined", "Declined"), ("needs_review", "Needs review")],
                        max_length=16,
                    ),
                ),
                ("reason", models.CharField(choices=ledger.models.decisions.reason_choices, max_length=32)),
                ("amount_minor", models.BigIntegerField(blank=True, null=True)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("shares", models.JSONField(default=list)),
                ("related", models.JSONField(default=list)),
                (
                    "waits_on",
                    models.UUIDField(
                        blank=True, help_text="The same claim's earlier decision, which is queued.", null=True
                    ),
                ),
                (
                    "would_outcome",
                    models.CharField(
                        blank=True,
                        choices=[("approved", "Approved"), ("declined", "Declined"), ("needs_review", "Needs review")],
                        max_length=16,
                    ),
                ),
                (
                    "would_reason",
                    models.CharField(blank=True, choices=ledger.models.decisions.reason_choices, max_length=32),
                ),
                ("customer", models.CharField(blank=True, max_length=255)),
                ("customer_reason", models.TextField(blank=True)),
                ("note", models.TextField(blank=True)),
                ("conversation", models.CharField(blank=True, max_length=255)),
                ("redacted", models.BooleanField(default=False)),
                (
                    "resolves",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="resolution",
                        to="ledger.decision",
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
                (
                    "trace",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.trace",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="ledger.order",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OrderLine",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.PositiveIntegerField(help_text="Its place in the order.")),
                ("ref", models.CharField(blank=True, help_text="Empty for shipping.", max_length=255)),
                ("name", models.CharField(blank=True, max_length=500)),
                ("sku", models.CharField(blank=True, max_length=255, verbose_name="SKU")),
                ("quantity", models.PositiveIntegerField()),
                ("unit_price_minor", models.BigIntegerField()),
                ("listed_minor", models.BigIntegerField(help_text="The line's total as the shop gave it.")),
                ("paid_minor", models.BigIntegerField(help_text="With its share of the order's discounts and tax.")),
                ("refunded_minor", models.BigIntegerField(default=0)),
                ("refunded_units", models.PositiveIntegerField(default=0)),
                ("withdrawn", models.BooleanField(default=False, help_text="A sync dropped it after it was refunded.")),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="ledger.order",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PastOrder",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("until", models.DateTimeField()),
                ("state", models.JSONField()),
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
                    "order",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.order"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("terms", models.JSONField()),
                ("author", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                "verbose_name_plural": "policies",
            },
        ),
        migrations.CreateModel(
            name="Controls",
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
                    "paused",
                    models.BooleanField(default=False, help_text="Claims go to staff, and no payout is started."),
                ),
                (
                    "shadow",
                    models.BooleanField(
                        default=False,
                        help_text="Agents refund nothing; record what they would.",
                        verbose_name="shadow mode",
                    ),
                ),
                (
                    "providers",
                    models.JSONField(blank=True, default=list, help_text="Those that are connected and can pay."),
                ),
                (
                    "policy",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.policy",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "controls",
            },
        ),
        migrations.CreateModel(
            name="Recovery",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("backup_taken_at", models.DateTimeField()),
                ("restored_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "was_running",
                    models.BooleanField(help_text="Refunds were not paused in the backup, so confirming resumes them."),
                ),
                (
                    "reconciled",
                    models.JSONField(blank=True, default=list, help_text="The providers that were compared in full."),
                ),
                (
                    "entered",
                    models.JSONField(
                        blank=True, default=list, help_text="The ids of the outside refunds that staff entered."
                    ),
                ),
                ("confirmed_at", models.DateTimeField(blank=True, null=True)),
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
                "verbose_name_plural": "recoveries",
            },
        ),
        migrations.CreateModel(
            name="Refund",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("amount_minor", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("created_at", models.DateTimeField()),
                ("agent", models.CharField(max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("manual", "Manual"),
                            ("queued", "Queued"),
                            ("held", "Held"),
                            ("sent", "Sent"),
                            ("unknown", "Unknown"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                        ],
                        default="manual",
                        max_length=16,
                    ),
                ),
                ("remark", models.CharField(blank=True, help_text="Why it has this status.", max_length=500)),
                ("provider", models.CharField(blank=True, max_length=16)),
                ("payment_id", models.CharField(blank=True, max_length=255)),
                ("provider_ref", models.CharField(blank=True, max_length=255)),
                (
                    "external_seen_minor",
                    models.BigIntegerField(default=0, help_text="Refunded elsewhere when this was approved."),
                ),
                (
                    "in_doubt",
                    models.BooleanField(default=False, help_text="A refund reported elsewhere may have been this one."),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("first_sent_at", models.DateTimeField(blank=True, null=True)),
                ("next_attempt_at", models.DateTimeField(blank=True, null=True)),
                (
                    "leased_until",
                    models.DateTimeField(blank=True, help_text="A worker may be calling the provider.", null=True),
                ),
                ("waiting_since", models.DateTimeField(blank=True, help_text="For staff.", null=True)),
                ("settled_at", models.DateTimeField(blank=True, null=True)),
                (
                    "had_succeeded_at",
                    models.DateTimeField(blank=True, help_text="Only if it failed afterwards.", null=True),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="recall_site.customer",
                    ),
                ),
                (
                    "decision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="refund", to="ledger.decision"
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refunds",
                        to="ledger.order",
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
            name="Payout",
            fields=[],
            options={
                "verbose_name": "waiting payout",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("ledger.refund",),
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("opened_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "decision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="review", to="ledger.decision"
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
            name="Connection",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("kind", models.CharField(choices=ledger.models.connections.connection_kinds, max_length=16)),
                ("agent", models.CharField(blank=True, help_text="A callback for this agent alone.", max_length=64)),
                ("sealed", models.TextField(help_text="Its addresses and secrets, encrypted.")),
                (
                    "next_run_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="Of its reconciliation or its e-mail."
                    ),
                ),
                (
                    "told_until",
                    models.DateTimeField(blank=True, help_text="The newest thing that staff were told of.", null=True),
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
                "constraints": [models.UniqueConstraint(fields=("tenant", "kind", "agent"), name="connected_once")],
            },
        ),
        migrations.CreateModel(
            name="Callback",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "event",
                    models.CharField(
                        choices=[
                            ("review.answered", "Review Answered"),
                            ("payout.succeeded", "Payout Succeeded"),
                            ("payout.failed", "Payout Failed"),
                        ],
                        max_length=32,
                    ),
                ),
                (
                    "agent",
                    models.CharField(blank=True, help_text="That of the connection that it goes to.", max_length=200),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(blank=True, null=True)),
                ("delivered_at", models.DateTimeField(blank=True, null=True)),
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
                    "decision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.decision",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("next_attempt_at__isnull", False)),
                        fields=["next_attempt_at"],
                        name="callback_due",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="EarlyNotice",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("provider", models.CharField(max_length=16)),
                ("payment_id", models.CharField(max_length=255)),
                ("digest", models.CharField(max_length=64)),
                ("notice", models.JSONField()),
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
                "constraints": [
                    models.UniqueConstraint(fields=("payment_id", "tenant", "digest"), name="notice_kept_once")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["customer"], name="order_by_customer"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["tenant", "id"], name="order_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["tenant", "placed_at"], name="order_by_day"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(condition=models.Q(("frozen", True)), fields=["tenant", "id"], name="order_frozen"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["payment_id"], name="order_by_payment"),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.UniqueConstraint(fields=("tenant", "key"), name="order_ref_unique"),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(("refunded_minor__gte", 0), ("refunded_minor__lte", models.F("paid_minor"))),
                name="refunds_within_payment",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("frozen", True),
                    (
                        "external_refunded_minor__lte",
                        django.db.models.expressions.CombinedExpression(
                            models.F("paid_minor"), "-", models.F("refunded_minor")
                        ),
                    ),
                    _connector="OR",
                ),
                name="overshoot_is_frozen",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(("external_refunded_minor__gte", 0), ("total_minor__gte", 0)),
                name="order_amounts_not_negative",
            ),
        ),
        migrations.AddConstraint(
            model_name="externalrefund",
            constraint=models.UniqueConstraint(fields=("order", "ref"), name="external_refund_once"),
        ),
        migrations.AddConstraint(
            model_name="externalrefund",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount_minor__gte", 0)), name="external_refund_not_negative"
            ),
        ),
        migrations.AddIndex(
            model_name="difference",
            index=models.Index(
                condition=models.Q(("closed_at", None)), fields=["tenant", "opened_at"], name="difference_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="difference",
            index=models.Index(
                condition=models.Q(("closed_at__isnull", False)),
                fields=["tenant", "closed_at"],
                name="difference_closed",
            ),
        ),
        migrations.AddConstraint(
            model_name="difference",
            constraint=models.UniqueConstraint(fields=("tenant", "key"), name="difference_listed_once"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["order"], name="decision_by_order"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["customer_digest"], name="decision_by_customer"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["tenant", "id"], name="decision_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["tenant", "outcome", "id"], name="decision_by_outcome"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["tenant", "reason", "id"], name="decision_by_reason"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["tenant", "channel", "id"], name="decision_by_channel"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("would_outcome", "approved")),
                fields=["tenant", "created_at"],
                name="shadow_approval_by_day",
            ),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key_digest", ""), _negated=True),
                fields=("key_digest", "tenant", "agent"),
                name="idempotency_key_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.UniqueConstraint(
                condition=models.Q(("reason", "precedent")), fields=("trace",), name="trace_supports_one_approval"
            ),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("outcome", "approved"), _negated=True),
                    models.Q(("amount_minor__gt", 0), ("amount_minor__isnull", False), ("order__isnull", False)),
                    _connector="OR",
                ),
                name="approval_has_order_and_amount",
            ),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("key_digest", ""), _negated=True), ("resolves__isnull", False), _connector="OR"
                ),
                name="decision_has_key_or_resolves",
            ),
        ),
        migrations.AddIndex(
            model_name="orderline",
            index=models.Index(fields=["order", "number"], name="line_by_order"),
        ),
        migrations.AddConstraint(
            model_name="orderline",
            constraint=models.UniqueConstraint(
                condition=models.Q(("withdrawn", False)), fields=("order", "ref"), name="line_ref_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="orderline",
            constraint=models.CheckConstraint(
                condition=models.Q(("refunded_minor__gte", 0), ("refunded_minor__lte", models.F("paid_minor"))),
                name="refunds_within_line",
            ),
        ),
        migrations.AddConstraint(
            model_name="orderline",
            constraint=models.CheckConstraint(
                condition=models.Q(("quantity__gte", 1), ("refunded_units__lte", models.F("quantity"))),
                name="units_within_line",
            ),
        ),
        migrations.AddIndex(
            model_name="pastorder",
            index=models.Index(fields=["order", "until"], name="past_order_by_order"),
        ),
        migrations.AddIndex(
            model_name="pastorder",
            index=models.Index(fields=["customer"], name="past_order_by_customer"),
        ),
        migrations.AddConstraint(
            model_name="policy",
            constraint=models.UniqueConstraint(fields=("tenant", "version"), name="policy_version_unique"),
        ),
        migrations.AddConstraint(
            model_name="recovery",
            constraint=models.UniqueConstraint(
                condition=models.Q(("confirmed_at", None)), fields=("tenant",), name="one_open_recovery"
            ),
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(fields=["order"], name="refund_by_order"),
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(fields=["customer", "created_at"], name="refund_by_customer"),
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(fields=["tenant", "created_at"], name="refund_by_day"),
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(fields=["tenant", "status", "created_at"], name="refund_by_status"),
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(
                condition=models.Q(("next_attempt_at__isnull", False)), fields=["next_attempt_at"], name="refund_due"
            ),
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(
                condition=models.Q(("waiting_since__isnull", False)),
                fields=["tenant", "waiting_since"],
                name="payout_queue",
            ),
        ),
        migrations.AddConstraint(
            model_name="refund",
            constraint=models.CheckConstraint(condition=models.Q(("amount_minor__gt", 0)), name="refund_is_positive"),
        ),
        migrations.AddConstraint(
            model_name="refund",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status__in", ["manual", "queued", "held"]), _negated=True),
                    ("first_sent_at", None),
                    _connector="OR",
                ),
                name="sent_stays_sent",
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                condition=models.Q(("closed_at", None)), fields=["tenant", "opened_at"], name="review_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                condition=models.Q(("closed_at__isnull", False)), fields=["tenant", "closed_at"], name="review_answered"
            ),
        ),
    ]
