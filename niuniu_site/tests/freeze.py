"""`python -m niuniu_site.tests.freeze NAME` keeps what this version writes, for good.

It makes the data folder `frozen/NAME`, and `frozen/NAME.pgdump` with the same records on PostgreSQL.
Run it once for each release, after the last migration. It needs PostgreSQL's server programs.
"""

import gzip
import json
import os
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import django

FROZEN = Path(__file__).parent / "frozen"


def write_records():
    from django.contrib.auth.models import User

    from rounds.accounts.services import create_key
    from rounds.core.schedule import Schedule
    from rounds.models import Source
    from rounds.sources.services import change_source
    from rounds.tests.cases import steps
    from rounds.tests.proofs.support import auditor, write_every_kind
    from rounds.tests.support import OPERATOR, PASSWORD, a_mispaid_round, a_round, record
    from rules import RuleSet
    from rules.queries import find_rules
    from rules.services import add_rules

    source = change_source(
        source=Source.objects.get(), timezone="Asia/Shanghai", profile={"encoding": "gbk"}, actor=OPERATOR
    )
    add_rules(name="house", rule_set=RuleSet.from_options({"ties": "push"}), by=OPERATOR.by)
    round_id = record(source, a_mispaid_round("corrected", rules="house")).id
    steps.correct(round_id, auditor("ann"), "top_up")
    steps.correct(round_id, auditor("ann"), "adjust", amounts={1: -500})
    steps.correct(round_id, auditor("ann"), "void")
    steps.correct(record(source, a_mispaid_round("withdrawn")).id, OPERATOR, "withdraw")
    record(source, a_round("jokers", bob={"cards": "4S 5S 8S 9C BJ"}, rules="wild_jokers"))
    bands = {"commission_bands": [{"over": 0, "percent": 5}], "tolerance": 1}
    record(source, a_round("taxed", alice={"paid": 9, "tax": 1}, rules=bands))
    write_every_kind(source)
    by_room = {"override": [{"when": {"table": ["vip"], "since": "2026-03-01T00:00:00Z"}, "base": "crazy"}]}
    schedule = Schedule.from_options(by_room, find_rules("classic"))
    source = change_source(source=source, rules=schedule, actor=OPERATOR)
    record(source, a_round("scheduled", table="vip"))
    User.objects.create_superuser("admin", password=PASSWORD)
    return round_id, create_key(source=source, name="game", scope="write", actor=OPERATOR)[1]


def freeze(folder):
    from django.core.management import call_command

    from rounds.models import Checkpoint
    from rounds.receipts.queries import receipt_for
    from rounds.tests.support import OPERATOR

    call_command("migrate", verbosity=0)
    round_id, secret = write_records()
    call_command("backup", folder)
    database = folder / "niuniu.sqlite3"
    (folder / "niuniu.sqlite3.gz").write_bytes(gzip.compress(database.read_bytes()))
    database.unlink()
    call_command("export_rounds", output=folder / "rounds.jsonl")
    checkpoint = Checkpoint.objects.get()
    texts = {
        "receipt.json": json.dumps(receipt_for(OPERATOR, round_id)),
        "checkpoint": checkpoint.note,
        "verifier.key": checkpoint.verifier_key,
        "api.key": secret,
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())


def thaw(release, folder):
    """Make a data folder from a frozen one."""
    shutil.copytree(release, folder)
    (folder / "niuniu.sqlite3").write_bytes(gzip.decompress((release / "niuniu.sqlite3.gz").read_bytes()))


def dump_of(release):
    return release.with_name(f"{release.name}.pgdump")


def freeze_on_postgresql(release, scratch):
    from niuniu_site.tests.postgres import Cluster
    from niuniu_site.tests.processes import Site

    thaw(release, scratch / "moved")
    with closing(Cluster()) as cluster, closing(Site(scratch / "moved", cluster.url)) as site:
        cluster.start()
        site.output("move_to_postgresql")
        site.output("backup", scratch / "backup")
    shutil.copyfile(scratch / "backup" / "niuniu.pgdump", dump_of(release))


if __name__ == "__main__":
    if len(sys.argv) != 2 or (FROZEN / sys.argv[1]).exists():
        sys.exit("Give the number of a release that has not been frozen, such as 1.1.")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(NIUNIU_DATA=scratch, DATABASE_URL="", DJANGO_SETTINGS_MODULE="niuniu_site.settings")
        django.setup()
        freeze(FROZEN / sys.argv[1])
        freeze_on_postgresql(FROZEN / sys.argv[1], Path(scratch))
