"""From SQLite to PostgreSQL."""

import json

from niuniu_site.tests.crowd import numbered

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
    again = new.run("move_to_postgresql")
    assert (again.returncode, "already holds records" in again.stderr) == (2, True)
    assert after.ask(f"/api/v1/rounds/{first + 1}/", key=key).status == 200
