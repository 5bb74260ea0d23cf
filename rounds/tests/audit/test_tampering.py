"""With the guards dropped, every change to a stored row is named by the audit and stops corrections."""

import os
from itertools import islice
from random import Random
from typing import NamedTuple
from unittest.mock import Mock

import pytest
from django.db import DataError, IntegrityError, OperationalError, connection, models
from django.http import Http404

from rounds.audit.services import audit_source
from rounds.cases.services import decide
from rounds.models import Deal, Hand, LogEntry, Player, Round, RoundFact
from rounds.models.guards import drop_guards, fact_models, guarded_models
from rounds.proofs.errors import LogUnavailable
from rounds.tests.proofs.support import auditor, undone
from rules import RulesError
from rules.models import RuleVersion

# Who added a rule set, and when, is in no entry.
NOT_COVERED = {(RuleVersion, "at"), (RuleVersion, "by")}
# SQLite lets any column hold any of these. The last is text that is not UTF-8.
SQLITE_GARBAGE = ["'junk'", "1.5", "x'00ff'", str(2**62), "'2026-13-45 00:00:00'", "CAST(x'ff' AS TEXT)"]
GARBAGE = {
    models.JSONField: ["'7'", "'[[1]]'", """'{"a": []}'"""],
    models.DateTimeField: ["'infinity'", "'10000-01-01'"],
    models.BinaryField: ["''"],
    models.IntegerField: ["-1", "32767"],
    models.Field: ["'0'"],
}


class Target(NamedTuple):
    row: models.Model
    # What the audit must name: the round, or else the index.
    round_id: int | None
    log_index: int | None

    @classmethod
    def of(cls, row):
        paths = {Round: "pk", Player: "hands__player", RuleVersion: "rules", Deal: "deal"}
        round_id = getattr(row, "round_id", None)
        if path := paths.get(type(row)):
            round_id = Round.objects.filter(**{path: row.pk}).values_list("pk", flat=True).first()
        return cls(row, round_id, getattr(row, "log_index", None))

    @property
    def where(self):
        return " AND ".join(f"{f.column} = {getattr(self.row, f.attname)}" for f in self.row._meta.pk_fields)


def execute(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


def stored(target, field):
    with connection.cursor() as cursor:
        column = f'CAST("{field.column}" AS TEXT)'
        column = f'hex(quote("{field.column}"))' if connection.vendor == "sqlite" else column
        cursor.execute(f"SELECT {column} FROM {target.row._meta.db_table} WHERE {target.where}")
        return cursor.fetchall()


def plausible(field, value):
    """SQL for another value of the right type."""
    if isinstance(field, models.BooleanField):
        return str(not value)
    if isinstance(field, models.DateTimeField):
        return "'2026-01-02 03:04:05'"
    if isinstance(field, models.JSONField):
        return {"entries": "'[[1, 1]]'", "client_seeds": """'["a", "b"]'"""}.get(
            field.name, """'{"ties": "push"}'"""
        )
    if isinstance(field, models.BinaryField):
        data = bytes([value[0] ^ 1, *value[1:]]).hex() if value else "00"
        return f"x'{data}'" if connection.vendor == "sqlite" else f"'\\x{data}'"
    if field.is_relation:
        other = field.related_model._default_manager.exclude(pk=value).first()
        return str(other.pk if other and not field.unique else 1000)
    if isinstance(field, models.IntegerField):
        return str((value or 0) + (1000 if field.name in ("id", "log_index", "seat") else 1))
    return "'KD KC QD QC JD'" if field.name == "cards" else f"'{'0' if value[:1] != '0' else '1'}{value[1:]}'"


def garbage(field):
    if connection.vendor == "sqlite" and not isinstance(field, models.JSONField):
        return SQLITE_GARBAGE
    return next(values for kind, values in GARBAGE.items() if isinstance(field, kind))


def assert_caught(source, target, change, *, stops_corrections=True):
    problems = [each for each in audit_source(source).problems if each.code != "guards"]
    if target.round_id and not isinstance(target.row, Deal):
        assert target.round_id in [each.round_id for each in problems], change
    else:
        assert target.log_index in [each.log_index for each in problems], change
    assert all(each.to_json()["detail"].encode() for each in problems)
    if target.round_id and stops_corrections:
        # Garbage may fail in the driver before it gets to be compared with the log.
        with pytest.raises((Http404, OperationalError, ValueError)) as refusal:
            decide("void", round_id=target.round_id, reason=change, basis=0, actor=auditor("ann"))
        assert isinstance(refusal.value, LogUnavailable) or not isinstance(refusal.value, RulesError), change


@pytest.fixture
def exposed(every_kind):
    assert audit_source(every_kind).problems == []
    connection.check_constraints()
    drop_guards(connection)
    return every_kind


def test_the_log_under_test_has_every_kind_of_fact(every_kind):
    assert set(LogEntry.objects.values_list("kind", flat=True)) == {m.entry_kind for m in fact_models()}


def columns():
    """Each column with a row where it is filled and, if there is one, a row where it is not."""
    for model in guarded_models():
        rows = list(model._default_manager.order_by("pk"))
        for field in model._meta.concrete_fields:
            if (model, field.name) not in NOT_COVERED:
                for row in {getattr(row, field.attname) is None: row for row in rows}.values():
                    yield Target.of(row), field, getattr(row, field.attname)


def test_each_changed_column(exposed):
    for target, field, value in columns():
        assert try_change(exposed, target, field, plausible(field, value)) or try_change(
            exposed, target, field, "1000"
        ), field


def test_garbage_in_a_column(exposed):
    """A sample by default: all of it takes minutes."""
    changes = [
        (target, field, junk) for target, field, _value in columns() for junk in (*garbage(field), "NULL")
    ]
    Random(1).shuffle(changes)
    # The database itself refuses some garbage, so the sample is of the changes that it takes.
    taken = (change for change in changes if try_change(exposed, *change))
    assert len(list(islice(taken, None if os.environ.get("NIUNIU_ALL_GARBAGE") else 40))) >= 40


def try_change(source, target, field, new):
    """Whether the database took it."""
    statement = f'UPDATE {field.model._meta.db_table} SET "{field.column}" = {new} WHERE {target.where}'
    before = stored(target, field)
    with undone():
        try:
            execute(statement)
        except (IntegrityError, DataError):
            return False
        if stored(target, field) == before:
            return False
        # A round is proven without its own row of the log, and without its rules' fingerprint.
        part_of_round = field.model is not LogEntry and field.name != "fingerprint"
        assert_caught(source, target, statement, stops_corrections=part_of_round)
    return True


@pytest.mark.parametrize("mistake", [TypeError, AttributeError, KeyError])
@pytest.mark.parametrize(
    "place",
    ["rounds.ledger.load._dealt", "rounds.audit.walk.round_entry", "rounds.ledger.integrity.fact_entry"],
)
def test_a_bug_of_ours_is_not_reported_as_tampering(every_kind, monkeypatch, place, mistake):
    monkeypatch.setattr(place, Mock(side_effect=mistake))
    with pytest.raises(mistake):
        audit_source(every_kind)


def test_a_removed_row(exposed):
    for model in guarded_models():
        target = Target.of(model._default_manager.order_by("pk").first())
        with undone():
            execute(statement := f"DELETE FROM {model._meta.db_table} WHERE {target.where}")
            assert_caught(exposed, target, statement, stops_corrections=model is not LogEntry)


def test_an_added_row(exposed):
    size = LogEntry.objects.count()
    # Each kind past the end; then before the start, and on top of another kind's entry.
    cases = [(model, size) for model in (*fact_models(), Hand, LogEntry)] + [
        (Round, -1),
        (Round, 1),
        (Deal, 0),
    ]
    for model, index in cases:
        row, fields = model._default_manager.order_by("pk").first(), model._meta.concrete_fields
        fresh = {"id": 1000, "log_index": index, "seat": 9, "digest": "new", "player_id": 1000}
        fresh |= {field.attname: 1000 for field in fields if field.one_to_one}
        vars(row).update({field.attname: fresh[field.attname] for field in fields if field.attname in fresh})
        with undone():
            model._default_manager.bulk_create([row])
            joins_a_round = isinstance(row, RoundFact | Hand | Round)
            assert_caught(exposed, Target.of(row), f"a new {row}", stops_corrections=joins_a_round)
