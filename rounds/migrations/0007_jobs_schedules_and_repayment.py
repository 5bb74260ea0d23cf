"""Release 1.2: one table of jobs, rules by room and date, repayment by entry, and the sum of the known nets."""

import json
import secrets
import shutil
import uuid
from collections import Counter
from datetime import UTC, timedelta
from hashlib import sha256
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import migrations, models, transaction
from django.utils.timezone import now

OLD_QUEUE = "django_tasks_database_dbtaskresult"
KINDS = [
    ("original", "Original"),
    ("resettle", "Resettled"),
    ("top_up", "Topped up"),
    ("adjust", "Adjusted"),
    ("void", "Voided"),
    ("withdraw", "Withdrawn"),
    ("carried", "Corrected under an earlier record"),
    ("awarded", "Awarded under an earlier record"),
    ("replace", "Replaced"),
]


def carry_over_queued_work(apps, schema_editor):
    """Jobs take the place of django-tasks' queue, of an upload's own state and of `exports/`."""
    connection = schema_editor.connection
    Job, Upload = apps.get_model("rounds", "Job"), apps.get_model("rounds", "Upload")

    def queue(task, arguments, store=None, **fields):
        Job.objects.get_or_create(
            store=store or _own_store(),
            digest=sha256(json.dumps([task, arguments], sort_keys=True).encode()).hexdigest(),
            defaults={"task": task, "arguments": arguments, **fields},
        )

    # Only the old queue says which machine has an upload's file.
    stores = {}
    for task, call, queue_name, finished_at in _old_queue(connection):
        first, *_others = (json.loads(call) if isinstance(call, str) else call)["args"]
        if task == "rounds.imports.tasks.run_job":
            stores[first] = queue_name
        elif task == "rounds.audit.tasks.run_audit" and not finished_at:
            queue(task, {"source_id": first})
        elif task == "rules.tasks.count_missing_odds" and not finished_at:
            queue("rounds.jobs.odds.count_missing_odds", {"options_of_each": first}, priority=-1)

    # An upload that was waiting at its preview is checked again when its page is next opened.
    for upload in Upload.objects.filter(finished=False):
        task = "rounds.imports.tasks." + ("record_upload" if upload.confirmation else "check_upload")
        if upload.job:
            queue(task, {"upload_id": upload.pk}, stores.get(upload.pk))
        elif upload.confirmation and (cause := (upload.preview or {}).get("stopped")):
            # Its recording had failed, and only the operator may say whether it is tried again.
            failure = {"state": "failed", "result": {"code": "conflict", "message": cause}}
            kept_until = now() + timedelta(days=7)
            queue(task, {"upload_id": upload.pk}, stores.get(upload.pk), kept_until=kept_until, **failure)

    exports = settings.DATA_DIR / "exports"
    for order in exports.glob("*/order.json"):
        asker, parameters = json.loads(order.read_text() or "[null, null]")
        if asker:
            arguments = {"asker": json.dumps(asker), "parameters": json.dumps(parameters, sort_keys=True)}
            queue("rounds.exports.workbooks.build_workbook", arguments)
        transaction.on_commit(lambda folder=order.parent: shutil.rmtree(folder, ignore_errors=True))

    schema_editor.execute(f"DROP TABLE IF EXISTS {OLD_QUEUE}")
    schema_editor.execute("DELETE FROM django_migrations WHERE app = 'django_tasks_database'")


def _old_queue(connection):
    if OLD_QUEUE not in connection.introspection.table_names():
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT task_path, args_kwargs, queue_name, finished_at FROM {OLD_QUEUE} ORDER BY enqueued_at"
        )
        return cursor.fetchall()


def _own_store():
    name = settings.DATA_DIR / "uploads" / "queue"
    if not name.exists():
        name.parent.mkdir(mode=0o700, exist_ok=True)
        name.write_text(secrets.token_hex(8))
    return name.read_text()


def count_nets(apps, _schema_editor):
    """The sum of the known nets is not minus the house's take where a log lacks some results."""
    Correction, Hand, Round, Source, TableTotal = (
        apps.get_model("rounds", name) for name in ("Correction", "Hand", "Round", "Source", "TableTotal")
    )
    TableTotal.objects.update(net=-models.F("house"))
    for source in Source.objects.filter(pk__in=Round.objects.filter(partial=True).values("source")):
        zone, nets = ZoneInfo(source.timezone) if source.timezone else UTC, Counter()
        ended = Correction.objects.filter(source=source, kind__in=["void", "withdraw"]).values("round")
        standing = models.Q(round__source=source) & ~models.Q(round__in=ended)
        key = "round__played_at", "round__table", "round__rules_id"
        # At a shared table, a hand without a player is a box or the house's.
        stakes = Hand.objects.filter(standing).exclude(round__shared=True, player=None, type__isnull=False)
        for played_at, table, rules, original in stakes.values_list(*key, "original").iterator():
            nets[played_at.astimezone(zone).date(), table, rules] += original
        corrections = Correction.objects.filter(standing)
        for played_at, table, rules, entries in corrections.values_list(*key, "entries").iterator():
            nets[played_at.astimezone(zone).date(), table, rules] += sum(entry[1] for entry in entries)
        totals = TableTotal.objects.filter(source=source)
        totals.update(net=0)
        for (day, table, rules), net in nets.items():
            totals.filter(day=day, table=table, rules_id=rules).update(net=net)


def queue_disputes(apps, _schema_editor):
    apps.get_model("rounds", "DisputeState").objects.update(place=models.F("dispute_id"))


def note_withdrawn_imports(apps, _schema_editor):
    """Release 1.1 did not note that an import was withdrawn, but then none of its rounds is in force."""
    Correction, Import, Round = (apps.get_model("rounds", name) for name in ("Correction", "Import", "Round"))
    for imported in Import.objects.all():
        if not Round.objects.filter(imported=imported, state__vacated=0).exists():
            withdrawals = Correction.objects.filter(
                kind="withdraw", round__successor=None, round__imported=imported
            )
            imported.withdrawn_at = withdrawals.aggregate(last=models.Max("at"))["last"]
            imported.save(update_fields=["withdrawn_at"])


def _id():
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def _round_fact():
    return [
        _id(),
        ("log_index", models.BigIntegerField(verbose_name="log index")),
        ("at", models.DateTimeField(verbose_name="recorded")),
        ("by", models.CharField(max_length=200, verbose_name="by")),
        ("round", models.ForeignKey("rounds.round", models.PROTECT, verbose_name="round")),
        ("source", models.ForeignKey("rounds.source", models.PROTECT, db_index=False, verbose_name="source")),
    ]


def _unique(name, *fields, **options):
    return models.UniqueConstraint(fields=fields, name=name, **options)


class Migration(migrations.Migration):
    dependencies = [("rounds", "0006_upload_reports")]

    operations = [
        # Jobs and uploads
        migrations.CreateModel(
            "Job",
            [
                _id(),
                ("folder", models.UUIDField(default=uuid.uuid4)),
                ("store", models.CharField(max_length=32)),
                ("task", models.CharField(max_length=200)),
                ("arguments", models.JSONField()),
                ("digest", models.CharField(max_length=64)),
                ("priority", models.SmallIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("attempts", models.SmallIntegerField(default=0)),
                ("result", models.JSONField(null=True)),
                ("kept_until", models.DateTimeField(null=True)),
            ],
            options={"constraints": [_unique("job_once", "store", "digest")]},
        ),
        migrations.RunPython(carry_over_queued_work, migrations.RunPython.noop),
        *(
            migrations.RemoveField("upload", name)
            for name in ("job", "turn", "attempts", "phase", "percent", "preview", "found_rules")
        ),
        migrations.AddField("upload", "answered", models.JSONField(null=True)),
        # Imports
        migrations.AddField("import", "withdrawn_at", models.DateTimeField(null=True)),
        migrations.RemoveConstraint("import", "import_once"),
        migrations.AddConstraint(
            "import", _unique("import_once", "source", "digest", condition=models.Q(withdrawn_at=None))
        ),
        migrations.CreateModel(
            "HeldRound",
            [
                _id(),
                (
                    "imported",
                    models.ForeignKey("rounds.import", models.PROTECT, db_index=False, related_name="+"),
                ),
                ("round", models.ForeignKey("rounds.round", models.PROTECT, related_name="+")),
            ],
            options={"constraints": [_unique("round_held_once", "imported", "round")]},
        ),
        migrations.CreateModel(
            "ImportReport",
            [
                _id(),
                ("name", models.CharField(max_length=40)),
                ("content", models.BinaryField()),
                (
                    "imported",
                    models.ForeignKey(
                        "rounds.import", models.PROTECT, db_index=False, related_name="reports"
                    ),
                ),
            ],
            options={"constraints": [_unique("report_kept_once", "imported", "name")]},
        ),
        # Sources, their totals and hosts' tables
        migrations.AddField(
            "source",
            "schedule",
            models.JSONField(blank=True, default=dict, verbose_name="rules by room and date"),
        ),
        migrations.AddField("checkpoint", "recounts", models.IntegerField(db_default=0)),
        migrations.AddField("tabletotal", "net", models.BigIntegerField(db_default=0)),
        migrations.AddField("hosttable", "bid", models.CharField(blank=True, default="", max_length=300)),
        migrations.AddField("hosttable", "renamed", models.JSONField(default=list)),
        migrations.AddField(
            "hosttable", "usual_bet", models.CharField(blank=True, default="", max_length=300)
        ),
        # Repayment and disputes
        *(
            migrations.AlterField(
                model, "kind", models.CharField(choices=KINDS, max_length=8, verbose_name="kind")
            )
            for model in ("correction", "proposal")
        ),
        migrations.CreateModel(
            "AppliedEntry",
            [
                *_round_fact(),
                (
                    "correction",
                    models.ForeignKey("rounds.correction", models.PROTECT, db_index=False, related_name="+"),
                ),
                ("seat", models.IntegerField()),
            ],
            options={
                "abstract": False,
                "constraints": [
                    _unique("appliedentry_logged_once", "source", "log_index"),
                    _unique("entry_applied_once", "correction", "seat"),
                ],
            },
        ),
        migrations.CreateModel(
            "Handover",
            [
                *_round_fact(),
                (
                    "correction",
                    models.ForeignKey("rounds.correction", models.PROTECT, related_name="handovers"),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [_unique("handover_logged_once", "source", "log_index")],
            },
        ),
        migrations.AddField(
            "dispute",
            "first",
            models.ForeignKey("rounds.dispute", models.PROTECT, null=True, related_name="+"),
        ),
        migrations.AddField(
            "disputestate", "place", models.BigIntegerField(default=0), preserve_default=False
        ),
        migrations.AddIndex("disputestate", models.Index(fields=["stage", "place"], name="dispute_in_queue")),
        migrations.AddIndex(
            "disputestate",
            models.Index(fields=["source", "stage", "place"], name="dispute_in_queue_of_source"),
        ),
        *(
            migrations.RunPython(fill_in, migrations.RunPython.noop)
            for fill_in in (count_nets, queue_disputes, note_withdrawn_imports)
        ),
    ]
