"""A backup, and the restore that docs/deployment.md describes."""

import json
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connection

from niuniu_site.environment import CHECKOUT
from rounds.dealing.services import commit_deal, play_deal
from rounds.ledger.log import open_log
from rounds.models import Checkpoint
from rounds.tests.proofs.support import a_play, run
from rounds.tests.support import OPERATOR, record

USE_THE_RESTORED_SITE = """
from rounds.tests.proofs.support import *
source = Source.objects.get()
try:
    play_deal(deal_id={deal_id}, data=a_play(), actor=OPERATOR)
except ValueError as error:
    refused = error.code
report = json.loads(run("audit", "--json")[1])
behind = codes(audit("--checkpoint", {kept!r}))
deal(source)
print(json.dumps([refused, report["rounds"], report["problems"], behind, audit()]))
"""


@pytest.fixture
def restore(transactional_db):
    """Restores a backup folder, and gives the environment of a site that runs on it."""
    name = f"{connection.settings_dict['NAME']}_restored"

    def environment(folder):
        env = os.environ | {"NIUNIU_DATA": str(folder), "DJANGO_SETTINGS_MODULE": "niuniu_site.settings"}
        if connection.vendor == "postgresql":
            connection.cursor().execute(f'CREATE DATABASE "{name}"')
            url = env["DATABASE_URL"] = urlsplit(env["DATABASE_URL"])._replace(path=f"/{name}").geturl()
            options = ["--no-owner", "--single-transaction", "--dbname", url]
            subprocess.run(["pg_restore", *options, folder / "niuniu.pgdump"], check=True)
        return env

    yield environment
    if connection.vendor == "postgresql":
        connection.cursor().execute(f'DROP DATABASE IF EXISTS "{name}"')


def test_a_restored_backup_passes_the_audit_takes_writes_and_has_no_open_deal(restore, source, tmp_path):
    folder, kept = tmp_path / "new" / "backup", tmp_path / "kept"
    record(source)
    committed = commit_deal(source=source, actor=OPERATOR)

    def back_up():
        try:
            return run("backup", folder)
        finally:
            connection.close()

    # While a write is under way, which it must neither wait for nor include.
    with open_log(source, "test"), ThreadPoolExecutor(1) as other:
        play_deal(deal_id=committed.id, data=a_play(), actor=OPERATOR)
        assert other.submit(back_up).result()[0] == 0
    kept.write_text(Checkpoint.objects.get().note, encoding="utf-8")
    assert len(list(folder.iterdir())) == 3
    assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o600}
    assert (folder / "secret.key").read_text() == settings.SECRET_KEY

    script = USE_THE_RESTORED_SITE.format(deal_id=committed.id, kept=str(kept))
    command = [sys.executable, CHECKOUT / "manage.py", "shell", "-v0", "-c", script]
    out = subprocess.run(command, env=restore(folder), check=True, stdout=subprocess.PIPE).stdout
    assert json.loads(out) == ["deal_expired", 1, [], ["checkpoint"], []]


def test_a_backup_overwrites_nothing(db, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert [run("backup", place)[0] for place in (tmp_path, tmp_path / "notes", settings.DATA_DIR)] == [
        2,
        2,
        2,
    ]
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_backup_that_fails_leaves_nothing_that_looks_like_one(db, tmp_path, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "NAME", "no/such/database")
    code, said = run("backup", tmp_path)
    assert (code, "could not be copied" in said, list(tmp_path.iterdir())) == (2, True, [])
