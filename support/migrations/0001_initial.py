import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import recall_site.db.bases


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ledger", "0001_initial"),
        ("memory", "0001_initial"),
        ("recall_site", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SupportSettings",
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
                    "confirm_claims",
                    models.BooleanField(
                        default=False, help_text="A chat model, too, claims only after the customer's yes."
                    ),
                ),
                (
                    "arbiter_applies",
                    models.BooleanField(
                        default=False, help_text="The arbiter applies its own proposals, within its limits."
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "support settings",
            },
        ),
        migrations.CreateModel(
            name="Tally",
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
                    "revision",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id,
                        help_text="Shows a catch-up whether another has overtaken it.",
                    ),
                ),
                ("time_zone", models.CharField(help_text="That its days were counted in.", max_length=64)),
                ("counted_until", models.DateTimeField()),
                ("next_id", models.UUIDField(help_text="The first id at `counted_until`, for the sweep.")),
                (
                    "recently_seen",
                    models.BigIntegerField(help_text="Rows just before `counted_until`. More means a late commit."),
                ),
            ],
            options={
                "verbose_name_plural": "tallies",
            },
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "transport",
                    models.CharField(
                        choices=[("api", "API"), ("email", "Email"), ("whatsapp", "WhatsApp"), ("webchat", "Web chat")],
                        max_length=16,
                    ),
                ),
                ("channel", models.CharField(blank=True, max_length=64)),
                ("agent", models.CharField(max_length=200)),
                ("customer_digest", models.CharField(max_length=64)),
                ("customer_verified", models.BooleanField()),
                ("ref_digest", models.CharField(max_length=64)),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "heard_at",
                    models.DateTimeField(default=django.utils.timezone.now, help_text="When the customer last wrote."),
                ),
                ("message_count", models.PositiveIntegerField(default=0)),
                (
                    "last_reply",
                    models.PositiveIntegerField(
                        default=0, help_text="Its number shows a turn whether it was overtaken."
                    ),
                ),
                (
                    "next_filing_at",
                    models.DateTimeField(blank=True, help_text="Of its transcript and its case.", null=True),
                ),
                ("ref", models.CharField(blank=True, help_text="The caller's name for it, or its id.", max_length=255)),
                ("customer", models.CharField(blank=True, max_length=255)),
                ("problem", models.TextField(blank=True, help_text="Its case's.")),
                ("resolution", models.TextField(blank=True, help_text="Its case's.")),
                ("thread", models.JSONField(blank=True, default=dict)),
                ("redacted", models.BooleanField(default=False)),
                (
                    "decision",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        help_text="The latest.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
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
            ],
        ),
        migrations.CreateModel(
            name="DayTotal",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "measure",
                    models.CharField(
                        choices=[
                            ("outcomes", "Outcomes"),
                            ("duplicates", "Duplicates"),
                            ("agent_refunds", "Agent Refunds"),
                            ("customer_refunds", "Customer Refunds"),
                        ],
                        max_length=16,
                    ),
                ),
                ("day", models.DateField()),
                ("kind", models.CharField(help_text="An outcome, or a currency.", max_length=16)),
                (
                    "holder",
                    models.CharField(blank=True, help_text="A channel, an agent, or a customer's id.", max_length=200),
                ),
                ("count", models.BigIntegerField()),
                ("amount_minor", models.BigIntegerField()),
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
            name="Folder",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("path", models.TextField()),
                ("path_digest", models.CharField(max_length=32)),
                (
                    "name",
                    models.CharField(
                        blank=True, help_text="Once registered, the API knows it by this name.", max_length=64
                    ),
                ),
                (
                    "trusted",
                    models.BooleanField(default=True, help_text="Claims that are quoted from it are verified."),
                ),
                ("internal", models.BooleanField(default=False, help_text="Its claims are never quoted to customers.")),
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
            name="Document",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("source", models.CharField(help_text="Its path within the folder.", max_length=500)),
                (
                    "sha256",
                    models.CharField(
                        blank=True, help_text="Of the file that its quotes were checked against.", max_length=64
                    ),
                ),
                (
                    "folder",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="documents",
                        to="support.folder",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Handover",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("no_answer", "The memory has no answer to rely on"),
                            ("needs_a_person", "The customer asks for something that only a person can do"),
                            ("unclear", "The agent could not tell what to claim"),
                            ("cannot_be_paid", "The customer asks for a refund that the ledger would decline"),
                            ("unverified", "Someone unverified asks about an order"),
                            ("model_failed", "The model was down, or its answer was not valid"),
                            ("unanswered", "A message was not answered"),
                            ("undelivered", "A reply could not be sent"),
                        ],
                        max_length=16,
                    ),
                ),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                ("closed_by", models.CharField(blank=True, max_length=200)),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="handovers",
                        to="support.conversation",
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
                "verbose_name": "handed-over conversation",
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.PositiveIntegerField(help_text="Its place in the conversation, from 1.")),
                (
                    "author",
                    models.CharField(
                        choices=[("customer", "Customer"), ("agent", "Agent"), ("staff", "Staff")], max_length=8
                    ),
                ),
                ("staff", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "key_digest",
                    models.CharField(blank=True, help_text="Of the channel, customer and message id.", max_length=64),
                ),
                (
                    "intent",
                    models.CharField(blank=True, help_text="What the customer's message was taken for.", max_length=16),
                ),
                ("hands_over", models.BooleanField(default=False)),
                ("sent_at", models.DateTimeField(blank=True, help_text="When a provider took it.", null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                (
                    "next_attempt_at",
                    models.DateTimeField(blank=True, help_text="To answer it, or to send it.", null=True),
                ),
                ("remark", models.CharField(blank=True, help_text="Why it was not answered or sent.", max_length=500)),
                ("text", models.TextField(blank=True)),
                (
                    "envelope",
                    models.JSONField(
                        blank=True, default=dict, help_text="What its transport needs, such as a subject."
                    ),
                ),
                ("redacted", models.BooleanField(default=False)),
                (
                    "answers",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reply",
                        to="support.message",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="messages",
                        to="support.conversation",
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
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
            ],
        ),
        migrations.CreateModel(
            name="Artefact",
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
                        choices=[("attachment", "Attachment"), ("transcript", "Transcript")], max_length=16
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("content_type", models.CharField(blank=True, max_length=100)),
                ("size_bytes", models.BigIntegerField(default=0)),
                ("path", models.CharField(blank=True, help_text="Where its file is, or may be.", max_length=255)),
                ("refusal", models.CharField(blank=True, help_text="Why the file was not kept.", max_length=500)),
                ("name", models.CharField(blank=True, help_text="As the sender gave it.", max_length=255)),
                ("sha256", models.CharField(blank=True, max_length=64)),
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
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="artefacts",
                        to="support.conversation",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="artefacts",
                        to="support.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField()),
                ("model", models.TextField(blank=True, help_text="Empty if none was asked.")),
                (
                    "advice",
                    models.CharField(
                        choices=[
                            ("keep_existing", "Keep existing"),
                            ("keep_incoming", "Keep incoming"),
                            ("keep_both", "Keep both"),
                            ("merge", "Merge"),
                            ("cannot_tell", "Cannot tell"),
                        ],
                        max_length=16,
                    ),
                ),
                ("seen", models.TextField(blank=True, help_text="The mark of the rivals that it was made for.")),
                (
                    "ranks",
                    models.JSONField(
                        help_text="Of the incoming write and then of each rival, which staff can re-weigh."
                    ),
                ),
                (
                    "digest",
                    models.CharField(blank=True, help_text="Of the words that the arbiter read.", max_length=32),
                ),
                ("reason", models.TextField(blank=True)),
                ("merged_text", models.TextField(blank=True)),
                ("merged_resolution", models.TextField(blank=True)),
                ("merged_value", models.TextField(blank=True)),
                ("redacted", models.BooleanField(default=False)),
                (
                    "conflict",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.conflict",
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
            name="Arbitration",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "objection",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("undecided", "It could not tell"),
                            ("own_words", "The merged wording is the model's own"),
                            ("no_rival", "There is nothing to weigh the incoming write against"),
                            ("verified", "It goes against something that is verified"),
                            ("stronger_source", "It goes against a stronger source"),
                            ("several", "It would retire several findings at once"),
                            ("two_answers", "It would give one attribute two values"),
                            (
                                "bystander",
                                "The incoming write may contradict another finding, which is stronger or verified",
                            ),
                            ("not_allowed", "This shop does not let the arbiter apply its proposals"),
                        ],
                        max_length=16,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0, help_text="Since the last one that went well.")),
                ("attempted_at", models.DateTimeField()),
                (
                    "next_attempt_at",
                    models.DateTimeField(blank=True, help_text="Empty once the worker has given up.", null=True),
                ),
                (
                    "is_under_way",
                    models.BooleanField(default=False, help_text="A lease, which ends at `next_attempt_at`."),
                ),
                ("failure", models.TextField(blank=True)),
                (
                    "conflict",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="arbitration", to="memory.conflict"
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
                    "proposal",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="support.proposal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Quote",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("memory_id", models.UUIDField()),
                ("claim", models.JSONField()),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="quotes",
                        to="support.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("question", models.TextField()),
                ("asked_by", models.CharField(max_length=200)),
                ("researchers", models.PositiveSmallIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                (
                    "remark",
                    models.CharField(
                        blank=True, help_text="Why it failed, or what it had to do without.", max_length=1000
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "next_attempt_at",
                    models.DateTimeField(blank=True, help_text="Whoever conducts it keeps this ahead.", null=True),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("model_calls", models.PositiveIntegerField(default=0)),
                ("topics", models.JSONField(blank=True, default=list)),
                ("citations", models.JSONField(blank=True, default=list)),
                ("audit", models.JSONField(blank=True, null=True)),
                (
                    "folder",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="support.folder",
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
                "verbose_name": "research run",
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("source", models.CharField(max_length=500)),
                ("rank", models.SmallIntegerField(help_text="How far the source is trusted.")),
                ("turn", models.SmallIntegerField(help_text="Its claims wait for those of every earlier turn.")),
                ("dated", models.DateTimeField(blank=True, null=True)),
                (
                    "stage",
                    models.CharField(
                        choices=[("unread", "Unread"), ("read", "Read"), ("done", "Done")],
                        default="unread",
                        max_length=8,
                    ),
                ),
                ("leased_until", models.DateTimeField(blank=True, null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("claims", models.JSONField(blank=True, default=list)),
                ("dropped", models.JSONField(blank=True, default=list)),
                ("skipped", models.CharField(blank=True, help_text="Why it was not read.", max_length=500)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to="support.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RunEvent",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField(help_text="INJECT, or the resolver's operation.", max_length=16)),
                ("source", models.CharField(blank=True, max_length=500)),
                ("note", models.CharField(blank=True, max_length=200)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="support.run",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Side",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=recall_site.db.bases.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sides",
                        to="support.proposal",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.version",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["customer_digest", "heard_at"], name="conversation_by_customer"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["tenant", "id"], name="conversation_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["tenant", "transport", "id"], name="conversation_by_transport"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("customer_verified", False)),
                fields=["tenant", "id"],
                name="conversation_unverified",
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("next_filing_at__isnull", False)), fields=["next_filing_at"], name="filing_due"
            ),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("redacted", False)), fields=("ref_digest",), name="conversation_named_once"
            ),
        ),
        migrations.AddIndex(
            model_name="daytotal",
            index=models.Index(fields=["tenant", "measure", "day", "kind", "amount_minor"], name="day_total_by_size"),
        ),
        migrations.AddConstraint(
            model_name="daytotal",
            constraint=models.UniqueConstraint(
                fields=("tenant", "measure", "day", "kind", "holder"), name="day_total_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="folder",
            constraint=models.UniqueConstraint(fields=("tenant", "path_digest"), name="folder_known_once"),
        ),
        migrations.AddConstraint(
            model_name="folder",
            constraint=models.UniqueConstraint(
                condition=models.Q(("name", ""), _negated=True), fields=("tenant", "name"), name="folder_name_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(fields=("folder", "source"), name="document_known_once"),
        ),
        migrations.AddIndex(
            model_name="handover",
            index=models.Index(
                condition=models.Q(("closed_at", None)), fields=["tenant", "opened_at"], name="handover_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="handover",
            index=models.Index(
                condition=models.Q(("closed_at__isnull", False)), fields=["tenant", "opened_at"], name="handover_closed"
            ),
        ),
        migrations.AddConstraint(
            model_name="handover",
            constraint=models.UniqueConstraint(
                condition=models.Q(("closed_at", None)), fields=("conversation",), name="handed_over_once"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("next_attempt_at__isnull", False)), fields=["next_attempt_at"], name="message_due"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("decision__isnull", False)), fields=["decision"], name="message_by_decision"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("conversation", "number"), name="messages_are_numbered"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key_digest", ""), _negated=True), fields=("key_digest",), name="message_taken_once"
            ),
        ),
        migrations.AddIndex(
            model_name="artefact",
            index=models.Index(fields=["conversation"], name="artefact_by_conversation"),
        ),
        migrations.AddIndex(
            model_name="artefact",
            index=models.Index(
                condition=models.Q(("message__isnull", False)), fields=["message"], name="artefact_by_message"
            ),
        ),
        migrations.AddIndex(
            model_name="artefact",
            index=models.Index(
                condition=models.Q(("redacted", True), models.Q(("path", ""), _negated=True)),
                fields=["created_at"],
                name="artefact_to_delete",
            ),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(fields=["conflict"], name="proposal_by_conflict"),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(fields=["tenant", "id"], name="proposal_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="arbitration",
            index=models.Index(fields=["tenant"], name="arbitration_by_tenant"),
        ),
        migrations.AddConstraint(
            model_name="arbitration",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_under_way", True)), fields=("is_under_way",), name="one_arbitration_at_a_time"
            ),
        ),
        migrations.AddIndex(
            model_name="quote",
            index=models.Index(fields=["memory_id"], name="quote_by_finding"),
        ),
        migrations.AddConstraint(
            model_name="quote",
            constraint=models.UniqueConstraint(fields=("document", "digest"), name="quote_learned_once"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["tenant", "id"], name="run_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("next_attempt_at__isnull", False)), fields=["next_attempt_at"], name="run_due"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["run", "stage", "turn", "source"], name="assignment_by_stage"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("run", "source"), name="source_assigned_once"),
        ),
        migrations.AddConstraint(
            model_name="runevent",
            constraint=models.UniqueConstraint(fields=("run", "number"), name="run_events_are_numbered"),
        ),
        migrations.AddIndex(
            model_name="side",
            index=models.Index(fields=["proposal"], name="side_by_proposal"),
        ),
        migrations.AddIndex(
            model_name="side",
            index=models.Index(fields=["version"], name="side_by_version"),
        ),
    ]
