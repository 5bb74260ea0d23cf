import pytest

from rounds.actor import Actor
from rounds.tests.support import a_mispaid_round, record


@pytest.fixture
def ann(make_user):
    return Actor.of_user(make_user("ann", "Auditors"))


@pytest.fixture
def ben(make_user):
    return Actor.of_user(make_user("ben", "Auditors"))


@pytest.fixture
def mispaid(source):
    """The id of a round in which Bob was charged 20, not 10."""
    return record(source, a_mispaid_round()).id


@pytest.fixture
def auditor(client, ann):
    """Ann's browser."""
    client.force_login(ann.user)
    return client
