"""From SQLite to PostgreSQL."""

import json
import signal

from niuniu_site.tests.crowd import numbered, write_rounds
from niuniu_site.tests.postgres import new_database

# Rounds with every kind of later fact, accounts, links and totals.
FILL = """
from rounds.demo.build import build_demo
build_demo()
"""
EVERY_ROW = """
import hashlib, json
from django.apps import apps
digests = {}
for model in apps.get_models(include_auto_created=True):
    rows = sorted(json.dumps(row, default=str, sort_keys=True) for row in model._base_manager.values())
    digests[model._meta.label] = len(rows), hashlib.sha256(str(rows).encode()).hexdigest()
print(json.dumps(digests))
"""
KILLED_AS_IT_COMMITS = """
import os
from django.conf import settings
from django.db import connection
from niuniu_site.moving import move_from

commit = connection.commit
connection.commit = lambda: ({committed} and commit(), os.kill(os.getpid(), 9))
move_from(settings.SQLITE_FILE, print)
"""


def rows_of(site):
    tables = json.loads(site.output("shell", "-v0", "-c", EVERY_ROW))
    del tables["rounds.AuditRun"]  # the move ends with an audit
    return tables


def test_ids_log_and_receipts_survive_the_move(sqlite_site, cluster_site, tmp_path):
    old, new = sqlite_site, cluster_site
    assert "There is no" in new.run("move_to_postgresql").stderr
    key = old.key()
    old.output("shell", "-c", FILL)
    before = old.serve().ready()
    first = before.ask("/api/v1/rounds/", numbered(1), key).json()["id"]
    paths = [
        f"/api/v1/rounds/{first}/receipt/",
        f"/api/v1/changes/?limit=1000&after={first - 1}",
        "/api/v1/log/default/checkpoint",
    ]
    answers = [before.ask(path, key=key) for path in paths]
    assert {answer.status for answer in answers} == {200}
    rows = rows_of(old)
    assert all(rows[table][0] for table in ("rounds.Correction", "rounds.Dispute", "auth.User_groups"))

    new.output("move_to_postgresql")

    assert rows_of(new) == rows
    after = new.serve().ready()
    assert [after.ask(path, key=key).body for path in paths] == [answer.body for answer in answers]
    assert after.ask("/api/v1/rounds/", numbered(1), key).status == 200
    assert after.ask("/api/v1/rounds/", numbered(2), key).json()["id"] == first + 1
    (kept := tmp_path / "checkpoint").write_bytes(answers[-1].body)
    new.output("audit", "--checkpoint", kept)

    # A server that was left on the old file cannot fork the log, and a second move cannot undo the new round.
    assert before.ask("/api/v1/rounds/", numbered(3), key).status == 503
    new.output("move_to_postgresql")
    assert after.ask(f"/api/v1/rounds/{first + 1}/", key=key).status == 200


def test_a_move_that_is_killed_never_leaves_two_copies_that_take_records(sqlite_site, cluster_site, tmp_path):
    old, new = sqlite_site, cluster_site
    old.output("import_rounds", write_rounds(tmp_path / "first.jsonl", [1]))
    later = write_rounds(tmp_path / "later.jsonl", [2])
    new.output("migrate")
    for committed in (False, True):
        killed = new.run("shell", "-c", KILLED_AS_IT_COMMITS.format(committed=committed))
        assert (killed.returncode, new.log_size()) == (-signal.SIGKILL, int(committed))
        assert "moved to PostgreSQL" in old.run("import_rounds", later).stderr
    new.output("move_to_postgresql")
    new.output("import_rounds", later)
    assert (old.log_size(), new.audited_rounds()) == (1, 2)

    with new_database(new.database_url) as elsewhere:
        refused = new.run("move_to_postgresql", DATABASE_URL=elsewhere)
    assert (refused.returncode, "already moved to 127.0.0.1" in refused.stderr) == (2, True)


def test_a_database_that_is_in_use_is_not_moved_into(sqlite_site, cluster_site):
    sqlite_site.key()
    cluster_site.key()
    refused = cluster_site.run("move_to_postgresql")
    assert (refused.returncode, "already holds records" in refused.stderr) == (2, True)
