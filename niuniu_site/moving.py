"""Copies every row from the SQLite file to PostgreSQL, ids and all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor

from rounds.models import ApiKey, Checkpoint, LogEntry
from rounds.models.guards import drop_guards, install_guards
from rules import RulesError
from rules.engine.messages import Message

OLD = "sqlite"
SEAL = "moved_to_postgresql"
MOVED = "these records have moved to PostgreSQL: set DATABASE_URL"
ROWS_AT_A_TIME = 2000


def move_from(file: Path, report: Callable[[str, int], None]) -> None:
    """Copy everything in one transaction. `report` is told each table and its number of rows."""
    with _locked(file) as old:
        executor = MigrationExecutor(old)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            message = Message("The SQLite file is from an older version. Run migrate without DATABASE_URL.")
            raise RulesError("bad_value", message)
        with transaction.atomic():
            _make_room()
            for model in _tables():
                report(model._meta.db_table, _copy(model))
            _execute(connection.ops.sequence_reset_sql(no_style(), _tables()))
        _seal(old)
    _execute(["ANALYZE"])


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


def _make_room() -> None:
    """Clear what migrating put there: a default source with a log of its own, groups, content types."""
    names = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in _tables())
    _execute([f"LOCK TABLE {names}"])
    if any(model._default_manager.exists() for model in (LogEntry, User, ApiKey)):
        message = Message("The PostgreSQL database already holds records, users or keys. Use an empty one.")
        raise RulesError("conflict", message)
    drop_guards(connection)
    _execute([f"TRUNCATE {names}"])
    install_guards(connection)


def _copy(model: type[models.Model]) -> int:
    """Tables may come in any order, because foreign keys are checked at the commit."""
    fields = model._meta.local_concrete_fields
    quote, target = connection.ops.quote_name, connections["default"]
    columns = ", ".join(quote(str(field.column)) for field in fields)
    statement = f"COPY {quote(model._meta.db_table)} ({columns}) FROM STDIN"
    # The driver writes every other type as it comes.
    documents = [(at, field) for at, field in enumerate(fields) if isinstance(field, models.JSONField)]
    rows = model._base_manager.using(OLD).order_by().values_list(*(field.attname for field in fields))
    count = 0
    with target.wrap_database_errors, target.cursor() as cursor, cursor.copy(statement) as copy:
        for row in map(list, rows.iterator(ROWS_AT_A_TIME)):
            for at, field in documents:
                row[at] = field.get_db_prep_save(row[at], target)
            copy.write_row(row)
            count += 1
    return count


def _seal(old: DatabaseWrapper) -> None:
    """Make the old file refuse writes. A server left on it would fork the log, and sign both forks."""
    with old.cursor() as cursor:
        cursor.execute(
            f"CREATE TRIGGER IF NOT EXISTS {SEAL} BEFORE UPDATE ON {Checkpoint._meta.db_table} "
            f"BEGIN SELECT RAISE(ABORT, '{MOVED}'); END"
        )


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
