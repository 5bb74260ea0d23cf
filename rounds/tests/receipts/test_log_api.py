"""The changes feed, and what anyone may fetch of a log."""

from base64 import b64decode

import pytest

from rounds.proofs.checkpoints import VerifierKey, open_checkpoint
from rounds.proofs.merkle import Edge
from rounds.sources.services import add_source
from rounds.tests.proofs.witness import is_consistent
from rounds.tests.support import OPERATOR, a_round, send

LOG = "/api/v1/log/default"
CHANGES = "/api/v1/changes/"


def published_head(client):
    key = VerifierKey.parse(client.get(f"{LOG}/key").text)
    return open_checkpoint(client.get(f"{LOG}/checkpoint", headers={"Accept": "text/plain"}).text, key)


@pytest.fixture
def seven_entries(source):
    send(source, *(a_round(f"R{n}") for n in range(6)), a_round("bad", bob={"cards": "x"}))


def test_following_next_gives_the_whole_signed_log(api, client, seven_entries):
    url, seen = f"{CHANGES}?limit=3", []
    while url:
        page = api.get(url).json()
        url, seen = page["next"], seen + page["results"]
    assert [(each["index"], each["kind"], each["ref"]) for each in seen] == [
        *((n, "round", f"R{n}") for n in range(6)),
        (6, "refusal", None),
    ]
    edge = Edge()
    for each in seen:
        edge.append(bytes.fromhex(each["hash"]))
    assert edge.root == published_head(client).root


def test_a_reader_whose_entry_is_not_ours_is_told_the_log_diverged(api, seven_entries):
    last = api.get(CHANGES).json()["results"][-1]
    assert api.get(CHANGES, {"after": 6, "hash": last["hash"]}).json() == {"next": None, "results": []}
    for after in (5, 99):
        response = api.get(CHANGES, {"after": after, "hash": last["hash"]})
        assert (response.status_code, response.json()["errors"][0]["code"]) == (409, "log_diverged")


@pytest.mark.parametrize(
    "query", ["after=x", "after=-1", f"after={10**30}", "after=0&hash=zz", f"hash={'0' * 64}", "since=1"]
)
def test_a_malformed_place_is_refused(api, query):
    assert api.get(f"{CHANGES}?{query}").status_code == 400


def test_the_feed_is_for_staff_and_the_sources_own_keys(client, client_of, api_with_key, seven_entries):
    assert client.get(CHANGES).status_code == 401
    assert client_of("bo", players=["bob"]).get(CHANGES).status_code == 403
    assert len(client_of("ann", "Auditors").get(CHANGES).json()["results"]) == 7
    outsider = api_with_key("read", add_source(name="club", actor=OPERATOR))
    assert outsider.get(CHANGES).json()["results"] == []
    assert outsider.get(CHANGES, {"source": "default"}).status_code == 404


def test_anyone_can_check_that_every_checkpoint_extends_the_earlier_ones(client, source):
    heads = [published_head(client)]
    for number in range(7):
        send(source, a_round(f"R{number}"))
        heads.append(published_head(client))
    for new in heads:
        for old in heads[: new.size + 1]:
            proof = client.get(f"{LOG}/consistency", {"old": old.size, "new": new.size}).json()["proof"]
            assert is_consistent(old.size, old.root, new.size, new.root, [b64decode(node) for node in proof])


@pytest.mark.parametrize("query", ["", "old=3&new=2", "old=1&new=8", "old=8", "old=-1", "old=1&size=2"])
def test_impossible_sizes_are_refused(client, seven_entries, query):
    assert client.get(f"{LOG}/consistency?{query}").status_code == 400


@pytest.mark.parametrize("name", ["nowhere", "%00"])
def test_an_unknown_log_is_not_found(client, db, name):
    response = client.get(f"/api/v1/log/{name}/checkpoint", headers={"Accept": "text/plain"})
    assert (response.status_code, response.json()["errors"][0]["code"]) == (404, "not_found")


def test_the_expanded_feed_keeps_entries_that_are_about_no_round(api):
    api.post("/api/v1/deals/")
    [change] = api.get("/api/v1/changes/?expand=round").json()["results"]
    assert change["round"] is None
