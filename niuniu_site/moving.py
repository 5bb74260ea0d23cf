"""Copies every row from the SQLite file to PostgreSQL, ids and all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice, product
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor

from rounds.ledger.sql import insert_rows
from rounds.models import ApiKey, Checkpoint, LogEntry
from rounds.models.guards import drop_guards, install_guards
from rules import RulesError
from rules.engine.messages import Message

OLD = "sqlite"
SEAL = "moved_to_postgresql"
TARGET_TABLE = "moved_to"
MOVED = "these records have moved to PostgreSQL: set DATABASE_URL"
ROWS_AT_A_TIME = 2000


def move_from(file: Path, report: Callable[[str, int], None]) -> None:
    """Copy everything in one transaction. `report` is told each table and its number of rows.

    The file is sealed before the copy is committed, so there is no moment at which both take records.
    A move that was cut short at any point is finished by running it again.
    """
    with transaction.atomic(), _locked(file) as old:
        _execute([f"LOCK TABLE {_table_names()}"])
        if (target := _sealed_for(old)) and target != _target():
            message = Message(
                "These records were already moved to %(target)s. A second copy would fork the log.",
                target=target,
            )
            raise RulesError("conflict", message)
        if any(model._default_manager.exists() for model in (LogEntry, User, ApiKey)):
            if target and _has_arrived():
                return
            message = Message(
                "The PostgreSQL database already holds records, users or keys. Use an empty one."
            )
            raise RulesError("conflict", message)
        executor = MigrationExecutor(old)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            message = Message("The SQLite file is from an older version. Run migrate without DATABASE_URL.")
            raise RulesError("bad_value", message)
        # This clears what migrating put there: a default source with a log of its own, groups, content types.
        drop_guards(connection)
        _execute([f"TRUNCATE {_table_names()}"])
        install_guards(connection)
        for model in _tables():
            report(model._meta.db_table, _copy(model))
        _execute(connection.ops.sequence_reset_sql(no_style(), _tables()))
        # Whatever could make the commit fail has to do so before the seal.
        _execute(["SET CONSTRAINTS ALL IMMEDIATE", f"ANALYZE {_table_names()}"])
        _seal(old)


def _tables() -> list[type[models.Model]]:
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.managed and not model._meta.proxy]


@contextmanager
def _locked(file: Path) -> Iterator[DatabaseWrapper]:
    """The file under its write lock, so that nothing is recorded behind the copy's back."""
    options = {"NAME": file, "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 20}}
    old = connections[OLD] = DatabaseWrapper(connection.settings_dict | options, OLD)
    try:
        with transaction.atomic(OLD):
            yield old
    finally:
        old.close()
        del connections[OLD]


def _table_names() -> str:
    return ", ".join(connection.ops.quote_name(model._meta.db_table) for model in _tables())


def _target() -> str:
    info = connection.connection.info
    return f"{info.host}:{info.port}/{info.dbname}"


def _has_arrived() -> bool:
    """Whether PostgreSQL holds each of the file's logs. It may have added to them since."""
    sizes = dict(Checkpoint.objects.values_list("origin", "size"))
    old_sizes = Checkpoint.objects.using(OLD).values_list("origin", "size")
    return all(sizes.get(origin, -1) >= size for origin, size in old_sizes)


def _copy(model: type[models.Model]) -> int:
    """Tables may come in any order, because foreign keys are checked at the end."""
    fields = model._meta.local_concrete_fields
    # The driver writes every other type as it comes.
    documents = [(at, field) for at, field in enumerate(fields) if isinstance(field, models.JSONField)]
    rows = model._base_manager.using(OLD).order_by().values_list(*(field.attname for field in fields))
    remaining, count = rows.iterator(ROWS_AT_A_TIME), 0
    while batch := list(map(list, islice(remaining, ROWS_AT_A_TIME))):
        for row, (at, field) in product(batch, documents):
            row[at] = field.get_db_prep_save(row[at], connections["default"])
        insert_rows(model, [str(field.column) for field in fields], batch)
        count += len(batch)
    return count


def _seal(old: DatabaseWrapper) -> None:
    """Make the old file refuse writes. A server left on it would fork the log, and sign both forks."""
    with old.cursor() as cursor:
        cursor.execute(
            f"CREATE TRIGGER IF NOT EXISTS {SEAL} BEFORE UPDATE ON {Checkpoint._meta.db_table} "
            f"BEGIN SELECT RAISE(ABORT, '{MOVED}'); END"
        )
        cursor.execute(f"CREATE TABLE IF NOT EXISTS {TARGET_TABLE} AS SELECT %s AS target", [_target()])


def _sealed_for(old: DatabaseWrapper) -> str | None:
    """The database that a move of this file has been made to, or begun to."""
    if TARGET_TABLE not in old.introspection.table_names():
        return None
    with old.cursor() as cursor:
        return str(cursor.execute(f"SELECT target FROM {TARGET_TABLE}").fetchone()[0])


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
