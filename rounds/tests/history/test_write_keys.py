"""A write key records what a game did. It can never change a claim, or make a finding go away."""

import pytest
from django.urls import get_resolver, reverse

from niuniu_site.tests.world import routes
from rounds.dealing.services import commit_deal
from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.models import Correction, Dispute
from rounds.tests.support import OPERATOR, a_partial_round, a_round

API = "/api/v1/rounds/"
UNPAID = {"alice": {"paid": None}, "bob": {"paid": None}}


def test_a_round_is_completed_with_what_it_lacked(api):
    first = api.post(API, a_round(**UNPAID)).json()
    assert api.post(API, a_round()).status_code == 409
    completed, again = (api.post(f"{API}?complete=true", a_round()) for _ in range(2))
    assert (completed.status_code, again.status_code, completed.json()["unchecked"]) == (201, 200, False)
    old = api.get(f"{API}{first['id']}/").json()
    assert (old["status"], old["replaced_by"], completed.json()["replaces"]) == (
        "withdrawn",
        again.json()["id"],
        old["id"],
    )
    assert api.post(f"{API}?complete=maybe", a_round("R2")).status_code == 400


def test_a_batch_completes_too_and_the_replays_point_at_each_other(api, client_of):
    old = api.post(API, a_round(**UNPAID)).json()["id"]
    results = api.post(f"{API}batch/?complete=true", {"rounds": [a_round(), a_round("R2")]}).json()["results"]
    assert [result["result"] for result in results] == ["recorded", "recorded"]
    bob, new = client_of("b", players=["bob"]), results[0]["id"]
    assert f'<a href="/rounds/{new}/">A newer one' in bob.get(f"/rounds/{old}/").text
    assert f'<a href="/rounds/{old}/">an earlier one' in bob.get(f"/rounds/{new}/").text


def mispaid(**changes):
    return a_round(**{"alice": {"paid": None}, "bob": {"paid": -20, "claimed_type": "niu_8"}, **changes})


def wrong_winner(**changes):
    return a_partial_round(**{"bob": {"paid": 10}, **changes})


WHITEWASHES = {
    "the right payout": (mispaid(), mispaid(bob={"claimed_type": "niu_8"})),
    "no payout": (mispaid(), mispaid(bob={"paid": None, "claimed_type": "niu_8"})),
    "the right type": (mispaid(), mispaid(bob={"paid": -20, "claimed_type": "no_niu"})),
    "no type": (mispaid(), mispaid(bob={"paid": -20})),
    "a bet that fits": (mispaid(), mispaid(bob={"paid": -20, "claimed_type": "niu_8", "bet": 20})),
    "a bid that fits": (mispaid(), mispaid(bid=2)),
    "a tax that fits": (mispaid(), mispaid(bob={"paid": -20, "claimed_type": "niu_8", "tax": 10})),
    "a tolerance": (mispaid(), mispaid(rules={"tolerance": 100})),
    "a bid that is now unknown": (mispaid(), mispaid(partial=True)),
    "cards that win": (wrong_winner(), wrong_winner(bob={"paid": 10, "cards": "7S 7H 7C 7D 2C"})),
    "another player": (wrong_winner(), wrong_winner(bob={"paid": 10, "player": "carol"})),
}


def claims_and_findings():
    return [
        (
            [(hand.player, hand.cards, hand.claimed_type, hand.paid, hand.net) for hand in record.hands],
            [(finding.code, finding.hand.seat) for finding in record.findings],
            record.status,
        )
        for record in all_rounds(OPERATOR, RoundFilter(ref="R1"))
    ]


@pytest.mark.parametrize(("faulty", "whitewashed"), WHITEWASHES.values(), ids=WHITEWASHES)
def test_no_way_of_recording_whitewashes_a_round(api, source, faulty, whitewashed):
    assert api.post(API, faulty).json()["status"] == "flagged"
    before = claims_and_findings()
    for query in ("", "?complete=true"):
        api.post(API + query, whitewashed)
        api.post(f"{API}batch/{query}", {"rounds": [whitewashed, whitewashed]})
    play = whitewashed | {"hands": [{"player": "alice", "banker": True}, {"player": "bob", "bet": 10}]}
    api.post(f"/api/v1/deals/{commit_deal(source=source, actor=OPERATOR).id}/play/", play)
    assert claims_and_findings() == before


def test_no_other_route_or_method_does(api):
    round_id = api.post(API, mispaid()).json()["id"]
    before = claims_and_findings()
    body = {"hands": a_round()["hands"], "round": round_id, "player": "bob", "message": "?", "status": "ok"}
    body |= {"action": "accept", "kind": "void", "reason": "?", "basis": 0}
    for name, parameters in routes(get_resolver().url_patterns):
        # The others are redirects of Django's own, which have no name.
        if name.replace(":", "").replace("-", "").isidentifier() or name.startswith("api-"):
            url = reverse(
                name, kwargs={key: "rounds" if key == "app_label" else round_id for key in parameters}
            )
            for send in (api.post, api.put, api.patch, api.delete):
                send(url, body)
    # The key may dispute the round for a player, which shows that its requests were heard.
    assert (Dispute.objects.count(), Correction.objects.count(), claims_and_findings()) == (1, 0, before)
