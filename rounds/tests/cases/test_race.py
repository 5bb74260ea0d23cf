"""Two requests that have both passed the screen's own checks meet at the source's lock."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client

from rounds.cases import services as cases
from rounds.cases.case import Case
from rounds.models import Correction
from rounds.tests.cases.steps import basis, case_path, correct, nets, set_limit

pytestmark = pytest.mark.django_db(transaction=True)
GIVE_BOB_TEN = {"action": "adjust", "seat_2": "10", "previewed": "2:1000", "reason": "Paid twice."}


@pytest.fixture
def at_once(mispaid, monkeypatch):
    def run(actors, fields):
        barrier, open_log = Barrier(len(actors), timeout=30), cases.open_log
        data = {**fields, "basis": basis(mispaid)}

        def meet_at_the_lock(*args):
            barrier.wait()
            return open_log(*args)

        def post(client):
            try:
                return client.post(case_path(mispaid), data).status_code
            finally:
                connection.close()

        clients = [Client() for _ in actors]
        for client, actor in zip(clients, actors, strict=True):
            client.force_login(actor.user)
        monkeypatch.setattr(cases, "open_log", meet_at_the_lock)
        with ThreadPoolExecutor(len(clients)) as pool:
            return sorted(pool.map(post, clients))

    return run


def test_without_the_check_under_the_lock_both_would_post(at_once, mispaid, ann, ben, monkeypatch):
    monkeypatch.setattr(Case, "check_basis", lambda case, basis: None)
    assert at_once([ann, ben], GIVE_BOB_TEN) == [302, 302]
    assert nets(mispaid)["bob"] == 0


def test_two_auditors_and_a_double_click_post_one_correction(at_once, mispaid, ann, ben):
    assert at_once([ann, ben, ben], GIVE_BOB_TEN) == [200, 200, 302]
    assert (Correction.objects.count(), nets(mispaid)["bob"]) == (1, -10)


def test_two_approvals_post_one_correction(at_once, mispaid, ann, ben):
    set_limit(0)
    correct(mispaid, ann)
    assert at_once([ben, ben], {"action": "approve"}) == [200, 302]
    assert (Correction.objects.count(), nets(mispaid)["bob"]) == (1, -10)
