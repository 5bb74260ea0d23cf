"""A consistent copy of the database and the keys, taken while the site runs."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection
from psycopg.conninfo import make_conninfo
from psycopg.pq import Conninfo

from rounds.models import Checkpoint, OpenDeal
from rounds.proofs.keys import create_once, flush_to_disk
from rules import RulesError
from rules.engine.messages import Message

SQLITE_FILE = "niuniu.sqlite3"
POSTGRESQL_FILE = "niuniu.pgdump"
# The options that PostgreSQL's own programs know. Django adds others, for its driver.
_LIBPQ = {option.keyword.decode() for option in Conninfo.get_defaults()}


def back_up(*, folder: Path) -> Path:
    """Return the database's copy, which is named last so that an unfinished backup has none."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise _failure(Message("%(folder)s is not empty. Name a new folder for each backup.", folder=folder))
    keys = _read_keys()
    on_sqlite = connection.vendor == "sqlite"
    unfinished = folder / "unfinished"
    try:
        unfinished.touch(mode=0o600)
        (_copy_sqlite if on_sqlite else _dump_postgresql)(unfinished)
        if keys != _read_keys():
            raise _failure(Message("A key was replaced during the backup. Run it again."))
        flush_to_disk(unfinished)
        for name, text in keys.items():
            create_once(folder / name, text)
        copy = unfinished.rename(folder / (SQLITE_FILE if on_sqlite else POSTGRESQL_FILE))
    finally:
        unfinished.unlink(missing_ok=True)
    flush_to_disk(folder)
    return copy


def _read_keys() -> dict[str, str]:
    """The key files that exist. A backup goes ahead without a lost one, as the records still need a copy."""
    files = [settings.DATA_DIR / "secret.key", settings.SIGNING_KEY_FILE]
    return {file.name: file.read_text(encoding="utf-8", errors="replace") for file in files if file.exists()}


def _copy_sqlite(target: Path) -> None:
    try:
        with (
            closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=20)) as live,
            closing(sqlite3.connect(target, isolation_level=None)) as copy,
        ):
            # Copying in one step reads a single snapshot and lets writers go on.
            live.backup(copy)
            copy.execute(f"DELETE FROM {OpenDeal._meta.db_table}")
    except sqlite3.Error as error:
        raise _failure(Message("The database could not be copied: %(cause)s", cause=error)) from None


def _dump_postgresql(target: Path) -> None:
    # The site's own connection says where the database is, however DATABASE_URL spells it.
    given = {name: value for name, value in connection.get_connection_params().items() if name in _LIBPQ}
    # The password goes in the environment, where other users cannot see it.
    secrets = {"PGPASSWORD": str(password)} if (password := given.pop("password", None)) else {}
    origins = list(Checkpoint.objects.values_list("origin", flat=True))
    options = ["--format=custom", "--no-password", f"--exclude-table-data={OpenDeal._meta.db_table}"]
    _run("pg_dump", *options, f"--file={target}", f"--dbname={make_conninfo(**given)}", **secrets)

    # The dump must be readable to its end, and hold this site's logs.
    _run("pg_restore", f"--file={os.devnull}", str(target))
    heads = _run("pg_restore", "--file=-", "--data-only", f"--table={Checkpoint._meta.db_table}", str(target))
    if not all(origin in heads for origin in origins):
        raise _failure(Message("The dump does not hold this site's records. Check DATABASE_URL."))


def _run(name: str, *arguments: str, **environment: str) -> str:
    program = shutil.which(name)
    if program is None:
        cause = Message("%(name)s is not on the PATH. It comes with PostgreSQL's client programs.", name=name)
        raise _failure(cause)
    done = subprocess.run(
        [program, *arguments], env=os.environ | environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise _failure(Message("The database could not be copied: %(cause)s", cause=done.stderr.strip()))
    return done.stdout


def _failure(message: Message) -> RulesError:
    return RulesError("backup_failed", message)
