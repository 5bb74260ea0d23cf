"""A game's whole loop, from posting a round to marking its correction applied, over HTTP to a real server."""

import io

import openpyxl
import pytest
import requests

from rounds.exports.workbooks import MOST_ROWS_AT_ONCE
from rounds.tests.support import a_mispaid_round, a_round, a_shared_round

AN_AUDITOR_RESETTLES = """
from django.contrib.auth.models import Group, User
from rounds.actor import Actor
from rounds.tests.cases.steps import correct
auditor = User.objects.create_user("ann", is_staff=True)
auditor.groups.add(Group.objects.get(name="Auditors"))
correct({round_id}, Actor.of_user(auditor), dispute_id={dispute_id})
"""


class Game(requests.Session):
    def __init__(self, server, key):
        super().__init__()
        self.api, self.trust_env = f"http://{server.host}:{server.port}/api/v1/", False
        self.headers["Authorization"] = f"Bearer {key}"

    def request(self, method, url, **options):
        return super().request(method, self.api + url.removeprefix(self.api), timeout=120, **options)


@pytest.fixture
def game(site):
    server = site.serve().ready()
    with Game(server, site.key()) as game:
        yield game


def test_from_posting_to_applied(site, game):
    # The developer's first tries: a misspelt field, then a card that is none.
    misspelt = a_round(alice={"paid": None, "payout": 20}, bob={"paid": None, "payout": -20})
    answer = game.post("rounds/", json=misspelt).json()
    assert (answer["unchecked"], [warning["attr"] for warning in answer["warnings"]]) == (
        True,
        ["hands.0.payout"],
    )
    assert game.post("rounds/", json=a_round("R2", bob={"cards": "1X"})).status_code == 400
    assert [refusal["ref"] for refusal in game.get("refusals/").json()["results"]] == ["R2"]

    completed = game.post("rounds/?complete=true", json=a_mispaid_round()).json()
    assert (completed["status"], completed["replaces"]) == ("flagged", answer["id"])
    dispute = game.post(
        "disputes/", json={"ref": "R1", "player": "bob", "message": "I lost too much."}
    ).json()
    last = game.get("changes/").json()["results"][-1]

    site.output(
        "shell", "-c", AN_AUDITOR_RESETTLES.format(round_id=completed["id"], dispute_id=dispute["id"])
    )

    news = game.get("changes/", params={"after": last["index"], "hash": last["hash"], "expand": "round"})
    change = next(change for change in news.json()["results"] if change["kind"] == "correction")
    correction = change["round"]["settlements"][-1]
    to_book = {entry["player"]: entry["amount"] for entry in correction["entries"]}
    assert (correction["owed"], to_book) == (True, {"alice": "-10.00", "bob": "10.00"})
    assert [owed["id"] for owed in game.get("corrections/?applied=false").json()["results"]] == [change["id"]]

    # Marking it twice, as after a lost answer, is safe.
    assert [game.post(f"corrections/{change['id']}/applied/").status_code for _ in range(2)] == [200, 200]
    assert game.get("corrections/?applied=false").json()["results"] == []
    now = game.get("rounds/by-ref/", params={"ref": "R1"}).json()
    assert (now["status"], now["hands"][1]["net"], now["settlements"][-1]["owed"]) == (
        "corrected",
        "-10.00",
        False,
    )
    assert game.get(f"disputes/{dispute['id']}/").json()["state"] == "upheld"
    assert site.audited_rounds() == 2


def test_the_worker_builds_a_large_workbook_while_the_request_waits(site, game):
    crowd = [
        {"player": f"p{number}", "bets": [{"seat": 2, "bet": 1}]} for number in range(MOST_ROWS_AT_ONCE // 2)
    ]
    for ref in ("B1", "B2"):
        assert game.post("rounds/", json=a_shared_round(ref, bettors=crowd)).status_code == 201
    sheet = openpyxl.load_workbook(io.BytesIO(game.get("exports/rounds.xlsx").content), read_only=True).active
    assert sheet.max_row == 1 + 2 * (3 + len(crowd))
    assert list((site.folder / "uploads").glob("*/*.xlsx")) == []
