from django.db import connection
from django.template import Context, Template
from django.test import Client
from django.test.utils import CaptureQueriesContext

from rounds.accounts.services import create_link, revoke_links
from rounds.actor import Actor
from rounds.cases.services import add_note
from rounds.models import Dispute, HistoryLink, Player
from rounds.tests.cases.steps import case_of, correct, dispute, status_path
from rounds.tests.support import OPERATOR, a_round, record


def panel(round_id, actor):
    context = Context({"actor": actor, "record": actor.view_of(case_of(round_id).record), "csrf_token": "x"})
    return Template("{% load records %}{% dispute_panel record %}").render(context)


def test_the_status_link_outlives_the_history_link(client, mispaid, ann):
    client.get(f"/links/{create_link(player=Player.objects.get(name='bob'), actor=OPERATOR)[1]}/")
    clicks = [client.post(f"/rounds/{mispaid}/dispute/", {"message": "Too\r\nmuch."}) for _ in range(2)]
    opened = Dispute.objects.get()
    assert (opened.message, opened.by, clicks[0].url) == ("Too\nmuch.", "player", clicks[1].url)

    revoke_links(links=HistoryLink.objects.all(), actor=OPERATOR)
    add_note(round_id=mispaid, text="A regular.", actor=ann)
    correct(mispaid, ann, dispute_id=opened.pk)
    page = client.get(clicks[0].url).text
    assert client.get("/disputes/").status_code == 403
    assert all(words in page for words in ("Upheld", "Paid twice.", "+10", "Not yet applied"))
    assert not any(words in page for words in ("A regular.", "alice", f"/rounds/{mispaid}/"))


def test_a_status_link_opens_only_its_own_dispute(mispaid):
    own, other = dispute(mispaid), dispute(mispaid, "alice")
    token = status_path(own).split("/")[-2]
    for path in (f"{other.pk}/{token}", f"{own.pk}/{token[:-1]}", f"{own.pk}/牛", f"{10**30}/{token}"):
        assert Client().get(f"/disputes/{path}/").status_code == 404


def test_an_empty_message_comes_back_with_an_error(client_of, mispaid):
    response = client_of("bo", players=["bob"]).post(f"/rounds/{mispaid}/dispute/", {"message": " "})
    assert "This field is required." in response.text
    assert not Dispute.objects.exists()


def test_someone_who_is_two_players_chooses_which(client_of, mispaid):
    both = client_of("both", players=["alice", "bob"])
    both.post(f"/rounds/{mispaid}/dispute/", {"message": "x", "player": "bob"})
    both.post(f"/rounds/{mispaid}/dispute/", {"message": "x"})
    assert [each.player.name for each in case_of(mispaid).disputes] == ["bob", "alice"]


def test_the_list_pages_through_ones_own_disputes(client_of, source, settings):
    settings.PAGE_SIZE = 1
    for ref in ("A", "B"):
        round_id = record(source, a_round(ref)).id
        dispute(round_id, message=f"Mine in {ref}")
        dispute(round_id, "alice", "Not mine")
    bob = client_of("bo", "Auditors", players=["bob"])
    first = bob.get("/disputes/")
    second = bob.get("/disputes/", {"before": first.context["following"]})
    assert ("Mine in B" in first.text, "Mine in A" in second.text, second.context["following"]) == (
        True,
        True,
        None,
    )


def test_the_panel_offers_each_what_is_theirs(mispaid, ann):
    dispute(mispaid, "alice")
    alice, bob = (panel(mispaid, Actor.of_player(player)) for player in Player.objects.order_by("name"))
    seen = [
        ("<form" in html, "Follow this dispute" in html, "/admin/" in html)
        for html in (alice, bob, panel(mispaid, ann))
    ]
    assert seen == [(False, True, False), (True, False, False), (False, False, True)]


def test_opening_a_dispute_leaves_the_totals_alone(client_of, mispaid):
    bob = client_of("bo", players=["bob"])
    with CaptureQueriesContext(connection) as queries:
        assert bob.post(f"/rounds/{mispaid}/dispute/", {"message": "Too much."}).status_code == 302
    statements = [query["sql"] for query in queries]
    assert [sql for sql in statements if "total" in sql or "discrepancy" in sql] == []
