import sqlite3
from contextlib import closing

import pytest
from django.db import IntegrityError, connection, transaction

from rounds.models import Hand, LogEntry, Player, Refusal, Round
from rounds.models.guards import drop_guards, install_guards, missing_guards
from rounds.tests.support import a_round, send
from rules.models import RuleVersion

TABLES = [model._meta.db_table for model in (Round, Hand, Player, Refusal, LogEntry, RuleVersion)]


@pytest.fixture
def facts(source):
    send(source, a_round(), a_round("R2", bob={"cards": "nonsense"}))


@pytest.mark.parametrize("table", TABLES)
def test_facts_cannot_be_changed_or_removed(facts, table):
    connection.check_constraints()  # PostgreSQL refuses TRUNCATE outright while checks are pending
    column = connection.introspection.get_table_description(connection.cursor(), table)[0].name
    wipe = f"TRUNCATE {table} CASCADE"
    if connection.vendor == "sqlite":
        wipe = f"INSERT OR REPLACE INTO {table} SELECT * FROM {table}"
    for statement in (f'UPDATE {table} SET "{column}" = "{column}"', f"DELETE FROM {table}", wipe):
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            connection.cursor().execute(statement)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="REPLACE is SQLite's")
def test_replace_fails_from_a_connection_with_default_settings(transactional_db, facts):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as outsider:
        for table in TABLES:
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                outsider.execute(f"REPLACE INTO {table} SELECT * FROM {table}")


def test_missing_guards_are_noticed_and_put_back(db):
    assert missing_guards(connection) == []
    drop_guards(connection)
    assert any(name.startswith("rounds_hand_") for name in missing_guards(connection))
    install_guards(connection)
    assert missing_guards(connection) == []
