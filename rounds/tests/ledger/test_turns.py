"""Writers that meet: shared transactions, a rebuild, and work that was done before the lock."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.db import connection

from rounds.audit.services import rebuild_derived
from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.ledger.cores import InTurn, spread
from rounds.ledger.log import open_log
from rounds.ledger.record import Known, Prepared, Recorded, record_rounds
from rounds.ledger.turns import GroupCommit
from rounds.models import Source
from rounds.sources.queries import conventions_of
from rounds.tests.proofs.support import problem_codes
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, a_shared_round, record


def write_as_three(commit):
    """Three threads come while the lock is taken. Returns their futures and each transaction's items."""
    together, free, transactions = GroupCommit(10), Event(), []

    def write(all_waiting):
        free.wait()
        transactions.append(sorted(all_waiting()))
        return commit(all_waiting())

    with ThreadPoolExecutor(3) as pool:
        futures = [pool.submit(together.write, "key", items, write) for items in ([1], [2, 3], [4])]
        while sum(len(group.items) for group in list(together._waiting.values())) < 4:
            time.sleep(0.001)
        free.set()
    return futures, transactions


def test_waiting_writers_share_a_transaction_and_each_gets_its_own_results():
    futures, transactions = write_as_three(lambda items: [-item for item in items])
    assert ([future.result() for future in futures], transactions) == ([[-1], [-2, -3], [-4]], [[1, 2, 3, 4]])


def test_nobody_is_answered_if_the_shared_transaction_fails():
    futures, _transactions = write_as_three(lambda items: 1 / 0)
    assert [type(future.exception()) for future in futures] == [ZeroDivisionError] * 3


@pytest.mark.django_db(transaction=True)
def test_a_writer_gets_503_at_once_during_a_rebuild(source, api):
    def post():
        try:
            return api.post("/api/v1/rounds/", a_round(), format="json")
        finally:
            connection.close()

    api.raise_request_exception = False
    # A key's first use is a write of its own.
    api.get("/api/v1/rounds/")
    with ThreadPoolExecutor(1) as pool, open_log(source, "test", rebuilding=True):
        refused = pool.submit(post).result(timeout=10)
    assert (refused.status_code, "Retry-After" in refused) == (503, True)
    assert post().status_code == 201


@pytest.mark.parametrize("meanwhile", ["nothing", "one is recorded", "a player is added", "the zone changes"])
def test_prepared_rounds_are_stored_rightly_whatever_happens_before_the_lock(source, meanwhile):
    record(source, a_round("earlier"))
    rounds = [a_round(), a_mispaid_round("R2"), a_shared_round(), a_round("R3", rules={"ties": "push"})]
    judged = [judge(read_round(data, conventions_of(source))) for data in rounds]
    prepared = Prepared(source, judged)
    if meanwhile == "one is recorded":
        record(source, a_round())
    elif meanwhile == "a player is added":
        record(source, a_shared_round("B2"))
    elif meanwhile == "the zone changes":
        Source.objects.update(timezone="Pacific/Kiritimati")
        rebuild_derived(source=source, actor=OPERATOR)
    results = record_rounds(source=source, drafts=judged, actor=OPERATOR, prepared=prepared)
    assert list(map(type, results)) == [
        Known if meanwhile == "one is recorded" else Recorded,
        *[Recorded] * 3,
    ]
    assert problem_codes(source) == []


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_steps_in_several_processes_keep_their_order_and_stop_at_a_failure(tmp_path):
    turns, done = InTurn(), tmp_path / "done"

    def work(number):
        with turns.step(number) as wait:
            time.sleep(0.02 * (number % 2 == 0))
            if number == 5:
                raise ValueError(number)
            wait()
            with done.open("a") as file:
                file.write(str(number))

    with pytest.raises(ValueError, match="5"), spread(work, 2, ahead=4) as work_on:
        list(work_on(range(9)))
    assert done.read_text() == "01234"


@pytest.mark.skipif(connection.vendor != "sqlite", reason="the setting is SQLite's")
@pytest.mark.django_db(transaction=True)
def test_a_write_leaves_long_sorts_on_disk(source):
    record(source)
    assert connection.connection.execute("PRAGMA temp_store").fetchone() == (0,)
