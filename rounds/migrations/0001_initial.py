import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import rounds.models.log


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("rules", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                ("rules", models.CharField(default="classic", max_length=100, verbose_name="default rules")),
                ("timezone", models.CharField(blank=True, max_length=100, verbose_name="time zone")),
                ("profile", models.JSONField(blank=True, default=dict, verbose_name="reading profile")),
                (
                    "approval_limit",
                    models.BigIntegerField(blank=True, null=True, verbose_name="approval limit"),
                ),
            ],
            options={
                "verbose_name": "source",
                "verbose_name_plural": "sources",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Player",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="player")),
            ],
            options={
                "verbose_name": "player",
                "verbose_name_plural": "players",
                "constraints": [models.UniqueConstraint(fields=("name", "source"), name="player_once")],
            },
        ),
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "source",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="rounds.source",
                    ),
                ),
                ("origin", models.CharField(max_length=39, unique=True)),
                ("size", models.BigIntegerField()),
                ("note", models.TextField()),
                ("verifier_key", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="KeyChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                ("old_key", models.TextField()),
                ("new_key", models.TextField()),
                ("reason", models.TextField(verbose_name="reason")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="keychange_logged_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Deal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                ("commitment", models.CharField(max_length=64, verbose_name="commitment")),
                ("server_seed", models.CharField(max_length=64)),
            ],
            options={
                "verbose_name": "deal",
                "verbose_name_plural": "deals",
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="deal_logged_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.source", verbose_name="source"
                    ),
                ),
                ("name", models.CharField(max_length=255, verbose_name="file")),
                ("digest", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                ("summary", models.JSONField(null=True)),
            ],
            options={
                "verbose_name": "import",
                "verbose_name_plural": "imports",
                "constraints": [models.UniqueConstraint(fields=("source", "digest"), name="import_once")],
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("by", models.CharField(max_length=200, verbose_name="created by")),
                ("revoked_at", models.DateTimeField(blank=True, null=True, verbose_name="revoked")),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.source", verbose_name="source"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "scope",
                    models.CharField(
                        choices=[("read", "Read"), ("write", "Read and write")],
                        max_length=5,
                        verbose_name="scope",
                    ),
                ),
            ],
            options={
                "verbose_name": "API key",
                "verbose_name_plural": "API keys",
            },
        ),
        migrations.CreateModel(
            name="AuditRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.source", verbose_name="source"
                    ),
                ),
                ("at", models.DateTimeField(verbose_name="started")),
                ("seconds", models.FloatField(verbose_name="seconds taken")),
                ("rounds", models.BigIntegerField(verbose_name="rounds checked")),
                ("entries", models.BigIntegerField(verbose_name="log entries checked")),
                ("kept_checkpoints", models.IntegerField(verbose_name="kept checkpoints compared")),
                ("problem_count", models.BigIntegerField(verbose_name="problems")),
                ("problems", models.JSONField()),
            ],
            options={
                "verbose_name": "audit",
                "verbose_name_plural": "audits",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="TableTotal",
            fields=[
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rounds.source",
                    ),
                ),
                ("day", models.DateField()),
                (
                    "rules",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rules.ruleversion",
                    ),
                ),
                ("rounds", models.BigIntegerField()),
                ("void", models.BigIntegerField()),
                ("bet", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "source_id",
                        "day",
                        "table",
                        "rules_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("table", models.CharField(blank=True, max_length=100)),
                ("flagged", models.BigIntegerField()),
                ("unchecked", models.BigIntegerField()),
                ("commission", models.BigIntegerField()),
                ("house", models.BigIntegerField()),
                ("duels", models.BigIntegerField()),
                ("banker_wins", models.BigIntegerField()),
                ("type_0", models.BigIntegerField()),
                ("type_1", models.BigIntegerField()),
                ("type_2", models.BigIntegerField()),
                ("type_3", models.BigIntegerField()),
                ("type_4", models.BigIntegerField()),
                ("type_5", models.BigIntegerField()),
                ("type_6", models.BigIntegerField()),
                ("type_7", models.BigIntegerField()),
                ("type_8", models.BigIntegerField()),
                ("type_9", models.BigIntegerField()),
                ("type_10", models.BigIntegerField()),
                ("type_11", models.BigIntegerField()),
                ("type_12", models.BigIntegerField()),
                ("type_13", models.BigIntegerField()),
                ("type_14", models.BigIntegerField()),
                ("type_15", models.BigIntegerField()),
                ("type_16", models.BigIntegerField()),
                ("type_17", models.BigIntegerField()),
                ("type_18", models.BigIntegerField()),
                ("card_0", models.BigIntegerField()),
                ("card_1", models.BigIntegerField()),
                ("card_2", models.BigIntegerField()),
                ("card_3", models.BigIntegerField()),
                ("card_4", models.BigIntegerField()),
                ("card_5", models.BigIntegerField()),
                ("card_6", models.BigIntegerField()),
                ("card_7", models.BigIntegerField()),
                ("card_8", models.BigIntegerField()),
                ("card_9", models.BigIntegerField()),
                ("card_10", models.BigIntegerField()),
                ("card_11", models.BigIntegerField()),
                ("card_12", models.BigIntegerField()),
                ("card_13", models.BigIntegerField()),
                ("card_14", models.BigIntegerField()),
                ("card_15", models.BigIntegerField()),
                ("card_16", models.BigIntegerField()),
                ("card_17", models.BigIntegerField()),
                ("card_18", models.BigIntegerField()),
                ("card_19", models.BigIntegerField()),
                ("card_20", models.BigIntegerField()),
                ("card_21", models.BigIntegerField()),
                ("card_22", models.BigIntegerField()),
                ("card_23", models.BigIntegerField()),
                ("card_24", models.BigIntegerField()),
                ("card_25", models.BigIntegerField()),
                ("card_26", models.BigIntegerField()),
                ("card_27", models.BigIntegerField()),
                ("card_28", models.BigIntegerField()),
                ("card_29", models.BigIntegerField()),
                ("card_30", models.BigIntegerField()),
                ("card_31", models.BigIntegerField()),
                ("card_32", models.BigIntegerField()),
                ("card_33", models.BigIntegerField()),
                ("card_34", models.BigIntegerField()),
                ("card_35", models.BigIntegerField()),
                ("card_36", models.BigIntegerField()),
                ("card_37", models.BigIntegerField()),
                ("card_38", models.BigIntegerField()),
                ("card_39", models.BigIntegerField()),
                ("card_40", models.BigIntegerField()),
                ("card_41", models.BigIntegerField()),
                ("card_42", models.BigIntegerField()),
                ("card_43", models.BigIntegerField()),
                ("card_44", models.BigIntegerField()),
                ("card_45", models.BigIntegerField()),
                ("card_46", models.BigIntegerField()),
                ("card_47", models.BigIntegerField()),
                ("card_48", models.BigIntegerField()),
                ("card_49", models.BigIntegerField()),
                ("card_50", models.BigIntegerField()),
                ("card_51", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="PlayerAccount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.player", verbose_name="player"
                    ),
                ),
            ],
            options={
                "verbose_name": "linked player",
                "verbose_name_plural": "linked players",
                "constraints": [
                    models.UniqueConstraint(fields=("user", "player"), name="account_linked_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="PlayerTotal",
            fields=[
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rounds.source",
                    ),
                ),
                ("day", models.DateField()),
                (
                    "rules",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rules.ruleversion",
                    ),
                ),
                ("rounds", models.BigIntegerField()),
                ("void", models.BigIntegerField()),
                ("bet", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "source_id",
                        "monthly",
                        "day",
                        "player_id",
                        "rules_id",
                        "robot",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("monthly", models.BooleanField()),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rounds.player",
                    ),
                ),
                ("robot", models.BooleanField()),
                ("wins", models.BigIntegerField()),
                ("net", models.BigIntegerField()),
                ("due", models.BigIntegerField()),
                ("strength", models.BigIntegerField()),
                ("banker_rounds", models.BigIntegerField()),
                ("banker_wins", models.BigIntegerField()),
                ("banker_net", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="OpenDeal",
            fields=[
                (
                    "deal",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="rounds.deal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.source", verbose_name="source"
                    ),
                ),
                ("name", models.CharField(max_length=255, verbose_name="file")),
                ("folder", models.UUIDField(default=uuid.uuid4)),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="uploaded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                ("rules", models.CharField(blank=True, max_length=100, verbose_name="rules")),
                ("timezone", models.CharField(blank=True, max_length=100, verbose_name="time zone")),
                ("profile", models.JSONField(default=dict, verbose_name="reading profile")),
                (
                    "imported",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.import",
                        verbose_name="import",
                    ),
                ),
                ("finished", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name": "upload",
                "verbose_name_plural": "uploads",
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                ("ref", models.CharField(max_length=100, verbose_name="ref")),
                ("played_at", models.DateTimeField(verbose_name="played")),
                ("table", models.CharField(blank=True, max_length=100, verbose_name="table")),
                (
                    "rules",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rules.ruleversion",
                        verbose_name="rules",
                    ),
                ),
                ("bid", models.SmallIntegerField(verbose_name="bid")),
                ("commission", models.BigIntegerField(verbose_name="commission")),
                ("engine", models.SmallIntegerField()),
                (
                    "imported",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.import",
                        verbose_name="import",
                    ),
                ),
                (
                    "deal",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.deal",
                    ),
                ),
                ("client_seeds", models.JSONField(null=True)),
                ("salt", models.BinaryField()),
            ],
            options={
                "verbose_name": "round",
                "verbose_name_plural": "rounds",
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="round_logged_once"),
                    models.UniqueConstraint(
                        condition=models.Q(("deal__isnull", False)), fields=("deal",), name="deal_played_once"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Refusal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                ("ref", models.CharField(blank=True, db_index=True, max_length=100, verbose_name="ref")),
                ("table", models.CharField(blank=True, max_length=100, verbose_name="table")),
                ("played_at", models.DateTimeField(null=True, verbose_name="played")),
                ("code", models.CharField(max_length=20, verbose_name="code")),
                ("message", models.JSONField()),
                ("raw", models.TextField(verbose_name="as it arrived")),
                ("digest", models.CharField(max_length=64)),
                (
                    "imported",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.import",
                        verbose_name="import",
                    ),
                ),
                ("salt", models.BinaryField(default=rounds.models.log.new_salt)),
            ],
            options={
                "verbose_name": "refused round",
                "verbose_name_plural": "refused rounds",
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="refusal_logged_once"),
                    models.UniqueConstraint(fields=("source", "digest"), name="refusal_kept_once"),
                ],
            },
        ),
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "source_id",
                        "log_index",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, to="rounds.source"
                    ),
                ),
                ("log_index", models.BigIntegerField()),
                ("kind", models.CharField(max_length=20)),
                (
                    "round",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.round",
                    ),
                ),
                ("hashes", models.BinaryField()),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("kind", "round"), _negated=True),
                        fields=["round"],
                        name="log_after_round",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Hand",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "round_id", "seat", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="hands",
                        to="rounds.round",
                    ),
                ),
                ("seat", models.SmallIntegerField()),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="hands",
                        to="rounds.player",
                    ),
                ),
                ("played_at", models.DateTimeField()),
                ("display_name", models.CharField(blank=True, max_length=100)),
                ("robot", models.BooleanField(null=True)),
                ("banker", models.BooleanField()),
                ("cards", models.CharField(max_length=19)),
                ("bet", models.BigIntegerField(null=True)),
                ("balance", models.BigIntegerField(null=True)),
                ("claimed_type", models.CharField(blank=True, max_length=100)),
                ("paid", models.BigIntegerField(null=True)),
                ("type", models.SmallIntegerField()),
                ("outcome", models.CharField(blank=True, max_length=4)),
                ("due", models.BigIntegerField()),
                ("limit", models.BigIntegerField(null=True)),
                ("original", models.BigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["player", "played_at", "round", "type"], name="hand_by_player")
                ],
            },
        ),
        migrations.CreateModel(
            name="HistoryLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("by", models.CharField(max_length=200, verbose_name="created by")),
                ("revoked_at", models.DateTimeField(blank=True, null=True, verbose_name="revoked")),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.player", verbose_name="player"
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.round",
                        verbose_name="round",
                    ),
                ),
                ("expires_at", models.DateTimeField(verbose_name="expires")),
            ],
            options={
                "verbose_name": "history link",
                "verbose_name_plural": "history links",
            },
        ),
        migrations.CreateModel(
            name="Acceptance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.round", verbose_name="round"
                    ),
                ),
                ("reason", models.TextField(verbose_name="reason")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="acceptance_logged_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.round", verbose_name="round"
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.player", verbose_name="player"
                    ),
                ),
                ("message", models.TextField(verbose_name="message")),
                ("salt", models.BinaryField(default=rounds.models.log.new_salt)),
            ],
            options={
                "verbose_name": "dispute",
                "verbose_name_plural": "disputes",
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="dispute_logged_once"),
                    models.UniqueConstraint(fields=("round", "player"), name="disputed_once"),
                ],
            },
        ),
        migrations.CreateModel(
            name="StaffNote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="notes", to="rounds.round"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("by", models.CharField(max_length=200)),
                ("text", models.TextField(verbose_name="note")),
            ],
        ),
        migrations.CreateModel(
            name="RoundState",
            fields=[
                (
                    "round",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="state",
                        serialize=False,
                        to="rounds.round",
                        verbose_name="round",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("ref", models.CharField(max_length=100, verbose_name="ref")),
                ("vacated", models.BigIntegerField()),
                ("played_at", models.DateTimeField(verbose_name="played")),
                ("table", models.CharField(blank=True, max_length=100, verbose_name="table")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ok", "OK"),
                            ("flagged", "Flagged"),
                            ("accepted", "Accepted"),
                            ("corrected", "Corrected"),
                            ("void", "Void"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=9,
                        verbose_name="status",
                    ),
                ),
                ("types", models.IntegerField()),
                ("at_stake", models.BigIntegerField(verbose_name="points at stake")),
                ("last_index", models.BigIntegerField()),
            ],
            options={
                "verbose_name": "round",
                "verbose_name_plural": "rounds",
                "indexes": [
                    models.Index(
                        fields=["source", "played_at", "round", "status", "types"], name="state_by_time"
                    ),
                    models.Index(
                        fields=["source", "table", "played_at", "round", "status", "types"],
                        name="state_by_table",
                    ),
                    models.Index(
                        condition=models.Q(("status", "ok"), _negated=True),
                        fields=["source", "status", "played_at", "round", "table", "types"],
                        name="state_by_status",
                    ),
                    models.Index(
                        condition=models.Q(("types__gte", 2048)),
                        fields=["source", "played_at", "round", "status", "types"],
                        name="state_with_special",
                    ),
                    models.Index(
                        condition=models.Q(("status", "flagged")),
                        fields=["at_stake", "round"],
                        name="state_flagged",
                    ),
                    models.Index(
                        condition=models.Q(("status", "flagged")),
                        fields=["source", "at_stake", "round"],
                        name="state_flagged_by_source",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("ref", "source", "vacated"), name="ref_held_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Discrepancy",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "round_id", "seat", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rounds.round",
                    ),
                ),
                ("seat", models.SmallIntegerField()),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rounds.source",
                    ),
                ),
                ("played_at", models.DateTimeField()),
                ("day", models.DateField()),
                ("table", models.CharField(blank=True, max_length=100)),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rounds.player",
                    ),
                ),
                ("banker", models.BooleanField()),
                ("wrong_type", models.SmallIntegerField()),
                ("wrong_payout", models.SmallIntegerField()),
                ("underpaid", models.BigIntegerField()),
                ("overpaid", models.BigIntegerField()),
                ("still_owed", models.BigIntegerField()),
                ("still_overpaid", models.BigIntegerField()),
                ("excess", models.BigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["source", "played_at", "round"], name="discrepancy_by_time"),
                    models.Index(fields=["player", "played_at", "round"], name="discrepancy_by_player"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ImportRefusal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "imported",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refusals",
                        to="rounds.import",
                    ),
                ),
                (
                    "refusal",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rounds.refusal",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("imported", "refusal"), name="refusal_listed_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.round", verbose_name="round"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("original", "Original"),
                            ("resettle", "Resettled"),
                            ("top_up", "Topped up"),
                            ("adjust", "Adjusted"),
                            ("void", "Voided"),
                            ("withdraw", "Withdrawn"),
                        ],
                        max_length=8,
                        verbose_name="kind",
                    ),
                ),
                ("entries", models.JSONField()),
                ("reason", models.TextField(verbose_name="reason")),
                ("basis", models.BigIntegerField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dispute",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="rounds.dispute"
                    ),
                ),
            ],
            options={
                "verbose_name": "proposal",
                "verbose_name_plural": "proposals",
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="proposal_logged_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="DisputeState",
            fields=[
                (
                    "dispute",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="state",
                        serialize=False,
                        to="rounds.dispute",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("awaiting_approval", "Awaiting approval"),
                            ("upheld", "Upheld"),
                            ("rejected", "Rejected"),
                            ("closed", "Closed"),
                        ],
                        max_length=17,
                        verbose_name="state",
                    ),
                ),
            ],
            options={
                "verbose_name": "dispute",
                "verbose_name_plural": "disputes",
                "indexes": [
                    models.Index(fields=["stage", "dispute"], name="dispute_by_stage"),
                    models.Index(fields=["source", "dispute"], name="dispute_by_source"),
                    models.Index(fields=["source", "stage", "dispute"], name="dispute_by_source_and_stage"),
                ],
            },
        ),
        migrations.CreateModel(
            name="FlaggedRound",
            fields=[],
            options={
                "verbose_name": "flagged round",
                "verbose_name_plural": "flagged rounds",
                "proxy": True,
            },
            bases=("rounds.roundstate",),
        ),
        migrations.CreateModel(
            name="Decline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.round", verbose_name="round"
                    ),
                ),
                (
                    "proposal",
                    models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="rounds.proposal"),
                ),
                ("reason", models.TextField(verbose_name="reason")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="decline_logged_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.round", verbose_name="round"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("original", "Original"),
                            ("resettle", "Resettled"),
                            ("top_up", "Topped up"),
                            ("adjust", "Adjusted"),
                            ("void", "Voided"),
                            ("withdraw", "Withdrawn"),
                        ],
                        max_length=8,
                        verbose_name="kind",
                    ),
                ),
                ("entries", models.JSONField()),
                ("reason", models.TextField(verbose_name="reason")),
                ("basis", models.BigIntegerField()),
                (
                    "proposal",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="rounds.proposal"
                    ),
                ),
            ],
            options={
                "verbose_name": "correction",
                "verbose_name_plural": "corrections",
                "indexes": [models.Index(fields=["source", "id"], name="correction_by_source")],
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="correction_logged_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="WaitingProposal",
            fields=[
                (
                    "proposal",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="rounds.proposal",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
            ],
            options={
                "verbose_name": "correction awaiting approval",
                "verbose_name_plural": "corrections awaiting approval",
            },
        ),
        migrations.CreateModel(
            name="AppliedMark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.round", verbose_name="round"
                    ),
                ),
                (
                    "correction",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="applied",
                        to="rounds.correction",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["source", "correction"], name="applied_by_source")],
                "constraints": [
                    models.UniqueConstraint(fields=("source", "log_index"), name="appliedmark_logged_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="OwedCorrection",
            fields=[
                (
                    "correction",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="rounds.correction",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
            ],
            options={
                "verbose_name": "correction not yet applied",
                "verbose_name_plural": "corrections not yet applied",
                "indexes": [models.Index(fields=["source", "correction"], name="owed_by_source")],
            },
        ),
        migrations.CreateModel(
            name="DisputeDecision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="rounds.source",
                        verbose_name="source",
                    ),
                ),
                ("log_index", models.BigIntegerField(verbose_name="log index")),
                ("at", models.DateTimeField(verbose_name="recorded")),
                ("by", models.CharField(max_length=200, verbose_name="by")),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="rounds.round", verbose_name="round"
                    ),
                ),
                (
                    "dispute",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="rounds.dispute",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("awaiting_approval", "Awaiting approval"),
                            ("upheld", "Upheld"),
                            ("rejected", "Rejected"),
                            ("closed", "Closed"),
                        ],
                        max_length=17,
                        verbose_name="state",
                    ),
                ),
                ("reason", models.TextField(verbose_name="reason")),
                (
                    "correction",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="rounds.correction"
                    ),
                ),
                ("salt", models.BinaryField(default=rounds.models.log.new_salt)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("source", "log_index"), name="disputedecision_logged_once"
                    )
                ],
            },
        ),
    ]
