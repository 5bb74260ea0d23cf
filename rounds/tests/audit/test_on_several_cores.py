"""An audit that is spread over processes finds what one process finds."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from rounds.audit import services
from rounds.audit.services import audit_source
from rounds.models import Hand, Round, TableTotal
from rounds.tests.proofs.support import post, unguarded
from rounds.tests.support import a_mispaid_round, a_round, send

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def played(source, monkeypatch):
    send(source, a_mispaid_round("mispaid"), *(a_round(f"R{number}") for number in range(20)))
    monkeypatch.setattr(services, "ENTRIES_AT_ONCE", 4)
    monkeypatch.setattr(services, "ENTRIES_WORTH_FORKING", 4)
    monkeypatch.setattr(services, "process_count", lambda: 2)
    return source


def found(source):
    report = audit_source(source)
    return report.rounds, [(problem.code, problem.ref) for problem in report.problems]


def test_it_finds_changed_totals_and_changed_rows(played):
    assert found(played) == (21, [])
    TableTotal.objects.update(bet=1)
    assert found(played) == (21, [("totals", None)])
    with unguarded():
        Hand.objects.filter(round__ref__in=["R3", "R17"]).update(paid=0)
    assert found(played) == (21, [("changed", "R3"), ("changed", "R17")])


def test_a_helper_whose_snapshot_is_later_leaves_the_work_to_the_audit(played, monkeypatch):
    stretches = services._stretches

    def then_someone_writes(*arguments):
        planned = list(stretches(*arguments))
        with ThreadPoolExecutor(1) as pool:
            pool.submit(void_the_first).result()
        return planned

    def void_the_first():
        post(played, Round.objects.earliest("pk").pk, "void")
        connection.close()

    monkeypatch.setattr(services, "_stretches", then_someone_writes)
    assert found(played) == (21, [])
