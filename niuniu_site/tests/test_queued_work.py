"""Work that release 1.1 had queued is done after the upgrade."""

import json
import subprocess
from contextlib import closing
from uuid import uuid4

from niuniu_site.tests.freeze import FROZEN, dump_of, thaw
from rounds.tests.support import a_round

CONFIRMATION = {
    "by": "user:admin",
    "force": False,
    "rules": "classic",
    "newest_rules": 5,
    "usual_encoding": "gbk",
    "log_size": 37,
    "user_id": None,
    "for_source": {"rules": "classic", "profile": {"encoding": "gbk"}},
}
WORK = """
import json
from rounds.exports.workbooks import build_workbook
from rounds.imports.tasks import job_of
from rounds.jobs.running import run_next
from rounds.models import AuditRun, Round, Upload
from rules.models import StoredOdds

job_of(Upload.objects.get(name="previewed"))
audits, odds = AuditRun.objects.count(), StoredOdds.objects.count()
while run_next():
    pass
workbook = build_workbook.jobs().get()
print(json.dumps({
    "recorded": list(Round.objects.filter(imported__name__startswith="confirmed").values_list("ref")),
    "waiting": {upload.name: job_of(upload).state for upload in Upload.objects.filter(finished=False)},
    "others": [AuditRun.objects.count() - audits, StoredOdds.objects.count() - odds, workbook.state],
}))
"""


def insert(database, table, **row):
    values = ", ".join("NULL" if value is None else f"'{value}'" for value in row.values())
    columns = ", ".join(f'"{name}"' for name in row)
    database.execute(f"INSERT INTO {table} ({columns}) VALUES ({values})")


def queue(database, task, *arguments):
    row = dict.fromkeys(["exception_class_path", "traceback"], "") | {
        "id": uuid4().hex,
        "task_path": task,
        "args_kwargs": json.dumps({"args": arguments, "kwargs": {}}),
        "queue_name": "0123456789abcdef",
        "backend_name": "default",
        "status": "READY",
        "priority": 0,
        "worker_ids": "[]",
    }
    times = dict.fromkeys(["run_after", "enqueued_at"], "2026-03-01 00:00:00")
    insert(database, "django_tasks_database_dbtaskresult", **row, **times)


def upload(database, site, pk, name, **fields):
    folder = site.folder / "uploads" / uuid4().hex
    folder.mkdir(parents=True)
    (folder / "original").write_text(json.dumps(a_round(name)))
    row = dict.fromkeys(["rules", "found_rules", "replace_because", "job", "phase"], "")
    row |= dict.fromkeys(["finished", "attempts", "percent", "turn"], 0)
    row |= {"source_id": 1, "at": "2026-03-01 00:00:00", "by": "user:admin", "timezone": "Asia/Shanghai"}
    row |= {"id": pk, "name": name, "folder": folder.name, "profile": '{"encoding": "gbk"}'}
    insert(database, "rounds_upload", **row | fields)
    queue(database, "rounds.imports.tasks.run_job", pk, 0)


def test_uploads_audits_odds_and_workbooks_come_through(site):
    thaw(FROZEN / "1.1", site.folder)
    if site.database_url:
        restore = ["pg_restore", "--no-owner", "--dbname", site.database_url, dump_of(FROZEN / "1.1")]
        subprocess.run(restore, check=True)
    confirmed, failed = json.dumps(CONFIRMATION), json.dumps({"stopped": "The disk is full."})
    with closing(site._connect()) as database:
        upload(database, site, 1, "confirmed", job="record", confirmation=confirmed)
        upload(database, site, 2, "confirmed but failed", confirmation=confirmed, preview=failed)
        upload(database, site, 3, "previewed")
        upload(database, site, 4, "new", job="check")
        queue(database, "rounds.audit.tasks.run_audit", 1)
        queue(database, "rules.tasks.count_missing_odds", [{"specials": ["bomb"]}])
        database.commit()
    (site.folder / "uploads" / "queue").write_text("0123456789abcdef")
    order = site.folder / "exports" / "a-b" / "order.json"
    order.parent.mkdir(parents=True)
    order.write_text('[["user:admin", true, [], null], {}]')

    site.output("migrate")
    assert json.loads(site.output("shell", "-v0", "-c", WORK)) == {
        "recorded": [["confirmed"]],
        "waiting": {"confirmed but failed": "failed", "previewed": "done", "new": "done"},
        "others": [1, 1, "done"],
    }
    assert not order.exists()
