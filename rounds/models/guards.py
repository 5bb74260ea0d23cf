"""Triggers that make the facts append-only.

They are installed after every migrate, not by a migration: SQLite drops a table's triggers whenever a
migration remakes the table.
"""

from django.apps import apps
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

from rounds.models.log import Fact, LogEntry
from rounds.models.rounds import Hand
from rounds.models.sources import Player
from rules.models import RuleVersion

_REFUSAL = "facts are append-only"
_FUNCTION_BODY = (
    f"BEGIN RAISE EXCEPTION '%: {_REFUSAL}', TG_TABLE_NAME USING ERRCODE = 'restrict_violation'; END"
)


def fact_models() -> list[type[Fact]]:
    return [model for model in apps.get_app_config("rounds").get_models() if issubclass(model, Fact)]


def guarded_models() -> list[type[models.Model]]:
    """The facts, and the other rows that their entries are rebuilt from."""
    return [*fact_models(), Hand, Player, RuleVersion, LogEntry]


def install_guards(connection: BaseDatabaseWrapper) -> None:
    missing = missing_guards(connection)
    with connection.cursor() as cursor:
        if missing and connection.vendor == "postgresql":
            cursor.execute(
                f"CREATE OR REPLACE FUNCTION append_only() RETURNS trigger LANGUAGE plpgsql "
                f"AS $${_FUNCTION_BODY}$$"
            )
        drop_guards(connection, missing)
        guards = _guards(connection)
        for name in missing:
            cursor.execute(guards[name][1])


def drop_guards(connection: BaseDatabaseWrapper, names: list[str] | None = None) -> None:
    guards = _guards(connection)
    with connection.cursor() as cursor:
        for name in guards if names is None else names:
            on_table = "" if connection.vendor == "sqlite" else f" ON {guards[name][0]}"
            cursor.execute(f"DROP TRIGGER IF EXISTS {name}{on_table}")


def missing_guards(connection: BaseDatabaseWrapper) -> list[str]:
    """The names of the triggers that are gone, switched off or rewritten."""
    guards = _guards(connection)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
        else:
            cursor.execute(
                "SELECT tgname, pg_get_triggerdef(t.oid, true) FROM pg_trigger t "
                "JOIN pg_proc p ON p.oid = tgfoid "
                "WHERE tgenabled IN ('O', 'A') AND prosrc = %s AND pg_table_is_visible(tgrelid)",
                [_FUNCTION_BODY],
            )
        found = dict(cursor.fetchall())
    return [name for name, (_table, statement) in guards.items() if found.get(name) != statement]


def _guards(connection: BaseDatabaseWrapper) -> dict[str, tuple[str, str]]:
    """Each trigger's table and statement by its name, spelled as the database gives it back."""
    guards = {}
    for model in guarded_models():
        table = model._meta.db_table
        if connection.vendor == "sqlite":
            refuse = f"BEGIN SELECT RAISE(ABORT, '{table}: {_REFUSAL}'); END"
            triggers = {
                "update": f"BEFORE UPDATE ON {table} {refuse}",
                "delete": f"BEFORE DELETE ON {table} {refuse}",
                # REPLACE passes delete triggers on any connection that has recursive_triggers off.
                "replace": f"BEFORE INSERT ON {table} WHEN {_would_replace(model)} {refuse}",
            }
        else:
            triggers = {
                "change": f"BEFORE DELETE OR UPDATE ON {table} FOR EACH ROW EXECUTE FUNCTION append_only()",
                "truncate": f"BEFORE TRUNCATE ON {table} FOR EACH STATEMENT EXECUTE FUNCTION append_only()",
            }
        for event, definition in triggers.items():
            guards[f"{table}_no_{event}"] = table, f"CREATE TRIGGER {table}_no_{event} {definition}"
    return guards


def _would_replace(model: type[models.Model]) -> str:
    meta = model._meta
    keys = [[field.name for field in meta.pk_fields]]
    keys += [[field.name] for field in meta.concrete_fields if field.unique and not field.primary_key]
    keys += [list(one.fields) for one in meta.constraints if isinstance(one, models.UniqueConstraint)]
    columns = {field.name: field.column for field in meta.concrete_fields}
    matches = [" AND ".join(f'"{columns[name]}" = NEW."{columns[name]}"' for name in key) for key in keys]
    return " OR ".join(f"EXISTS (SELECT 1 FROM {meta.db_table} WHERE {match})" for match in matches)
