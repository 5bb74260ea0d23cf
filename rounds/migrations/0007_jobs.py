"""One table of jobs takes the place of django-tasks' queue, of an upload's own state and of `exports/`."""

import json
import secrets
import shutil
import uuid
from datetime import timedelta
from hashlib import sha256

from django.conf import settings
from django.db import migrations, models, transaction
from django.utils.timezone import now

OLD_QUEUE = "django_tasks_database_dbtaskresult"


def carry_over_queued_work(apps, schema_editor):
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


class Migration(migrations.Migration):
    dependencies = [("rounds", "0006_upload_reports")]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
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
            options={"constraints": [models.UniqueConstraint(fields=("store", "digest"), name="job_once")]},
        ),
        migrations.RunPython(carry_over_queued_work, migrations.RunPython.noop),
        *(
            migrations.RemoveField(model_name="upload", name=name)
            for name in ("job", "turn", "attempts", "phase", "percent", "preview")
        ),
        migrations.AddField(model_name="import", name="withdrawn_at", field=models.DateTimeField(null=True)),
        migrations.RemoveConstraint(model_name="import", name="import_once"),
        migrations.AddConstraint(
            model_name="import",
            constraint=models.UniqueConstraint(
                condition=models.Q(withdrawn_at=None), fields=("source", "digest"), name="import_once"
            ),
        ),
    ]
