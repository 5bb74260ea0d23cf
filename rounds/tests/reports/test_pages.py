import re
from html import unescape

import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks.fairness import history
from rounds.actor import Actor
from rounds.cases.services import decide, open_dispute
from rounds.models import RoundState
from rounds.tests.support import a_mispaid_round, a_round, record, send, sign_in

PAGES = ["/players/", "/players/?player=bob", "/reports/", "/reports/findings/", "/reports/fairness/"]


@pytest.fixture
def auditor(client_of):
    return client_of("ann", "Auditors")


@pytest.fixture
def played(source, make_user):
    """Bob is overcharged in R2 and R3, and R3 is put right. R4 is void. In R5 he banks and is miscalled."""
    day_two = "2026-03-02T12:00:00Z"
    banking = {"alice": {"player": "bob", "claimed_type": "niu_9"}, "bob": {"player": "cy"}}
    send(source, a_round("R1"), a_round("R2", bob={"paid": -25}), a_mispaid_round("R3", played_at=day_two))
    send(source, a_round("R4", table="T2"), a_round("R5", played_at=day_two, table="T2", **banking))
    actor = Actor.of_user(make_user("ben", "Auditors"))
    for ref, kind in (("R3", "resettle"), ("R4", "void")):
        state = RoundState.objects.get(ref=ref)
        decide(kind, round_id=state.pk, reason="Checked.", basis=state.last_index, actor=actor)
    open_dispute(round_id=RoundState.objects.get(ref="R2").pk, player="bob", message="I bet 10.", actor=actor)


def links(html):
    return [unescape(url) for url in re.findall(r'<a [^>]*href="([^"]+)"', html.partition("<main")[2])]


def refs_behind(client, page, label):
    """The rounds that the figure after this label links to."""
    url = re.search(rf'>{label}</(?:dt|th)>.*?<a href="([^"]+)"', client.get(page).text, re.DOTALL)[1]
    return sorted(played.ref for played, _source in client.get(unescape(url)).context["rows"])


@pytest.mark.parametrize(
    ("page", "label", "refs"),
    [
        ("/reports/", "Flagged", ["R2", "R5"]),
        ("/reports/", "Void", ["R4"]),
        ("/reports/", "Unexplained", ["R2"]),
        ("/reports/?table=T2&since=2026-03-02", "Rounds", ["R5"]),
        ("/reports/findings/", "Underpaid, uncorrected", ["R2"]),
        ("/reports/findings/", "Underpaid", ["R2", "R3"]),
        ("/reports/findings/", "Overpaid", ["R3"]),
        ("/reports/findings/", "Wrong type", ["R5"]),
        ("/reports/findings/?player=alice", "Wrong payout", ["R3"]),
        ("/reports/findings/", "Open", ["R2"]),
        ("/reports/findings/?player=bob&until=2026-03-02", "Open", ["R2"]),
        ("/players/?player=bob", "As banker", ["R5"]),
        ("/players/?player=bob", "Wins", ["R5"]),
        ("/players/?player=bob", "Niu 1", ["R5"]),
    ],
)
def test_a_figure_links_to_the_rounds_behind_it(played, auditor, page, label, refs):
    assert refs_behind(auditor, page, label) == refs


def test_every_link_on_the_pages_works(played, auditor):
    found = {
        page.partition("?")[0] + url if url.startswith("?") else url
        for page in PAGES
        for url in links(auditor.get(page).text)
    }
    assert sum("format=csv" in url for url in found) >= 9
    assert {url for url in found if auditor.get(url).status_code != 200} == set()


def test_a_player_lands_on_their_own_page_and_finds_nobody_else(played, client_of):
    bob = client_of("bo", players=["bob"])
    assert "<h1>bob</h1>" in bob.get("/players/").text
    assert "the net ranged from −35 to 0 and ended at −35" in bob.get("/players/").text
    assert refs_behind(bob, "/reports/findings/", "Underpaid") == ["R2", "R3"]
    for page in PAGES:
        assert not re.search("alice|>cy<|Commission", bob.get(page).text)
    assert "No round matches" in bob.get("/players/?player=alice").text


@pytest.mark.parametrize("page", ["/players/", "/reports/findings/", "/reports/owed/", "/reports/fairness/"])
def test_a_player_or_table_that_does_not_exist_is_no_clean_report(source, auditor, client_of, page):
    twins = {"alice": {"player": "cy", "display_name": "Kit"}, "bob": {"player": "di", "display_name": "kit"}}
    send(source, a_round(bob={"display_name": "Bobby"}), a_round("R2", **twins))
    assert "There is no player “&lt;b&gt;”" in auditor.get(page, {"player": "<b>"}).text
    assert "There is no table “T9”" in auditor.get(page, {"table": "T9"}).text
    spelt = auditor.get(page, {"player": "bobby", "table": "t1"}, follow=True).context["selection"]
    assert (spelt.player, spelt.table) == ("bob", "T1")
    assert [link.label for link in auditor.get(page, {"player": "Kit"}).context["alike"]] == ["cy", "di"]
    bob = client_of("bo", players=["bob"])
    assert all("No round matches" in bob.get(page, {"player": name}).text for name in ("Kit", "cy", "nobody"))


def test_days_without_rounds_are_not_said_to_have_no_findings(source, auditor):
    record(source)
    assert "No findings" in auditor.get("/reports/findings/").text
    assert "No round matches" in auditor.get("/reports/findings/?since=2027-01-01").text


def test_a_long_list_sorts_and_pages(source, auditor):
    send(source, *history(1, 100))

    def shown(url):
        return auditor.get(f"/players/{url}").context["players"]

    by_rounds = shown(next(url for label, url, _direction in shown("")["headings"] if label == "Rounds"))
    lines = by_rounds["lines"] + shown(by_rounds["next_url"])["lines"]
    counts = [int(re.search(r">(\d+)<", dict(cells)["Rounds"])[1]) for _subject, cells in lines]
    assert counts == sorted(counts, reverse=True)
    assert len(dict(lines)) == len(lines) == 60


def test_a_role_lists_only_those_who_held_it(source, auditor):
    record(source)
    for role, player in (("banker", "alice"), ("player", "bob")):
        [(subject, _cells)] = auditor.get("/players/", {"role": role}).context["players"]["lines"]
        assert f">{player}<" in subject


@pytest.mark.parametrize("page", PAGES)
def test_names_stay_text(source, auditor, page):
    record(source, a_round(alice={"player": "<b>&amp;", "paid": 1}, table="<b>"))
    assert "<b>" not in auditor.get(page).text


@pytest.mark.parametrize("page", PAGES)
def test_pages_with_nothing_to_show(page, auditor, client_of, client):
    assert re.search("No rounds yet|There is no player|It takes 100 rounds", auditor.get(page).text)
    assert "link your account" in client_of("new").get(page).text
    assert client.get(page).status_code == 302


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("since=soon", "Write a date"),
        ("list=players&cursor=x", "not a cursor"),
    ],
)
def test_a_bad_request_is_explained(played, auditor, query, words):
    assert auditor.get("/players/?from=groupmessage").status_code == 200
    response = auditor.get(f"/players/?{query}")
    assert response.status_code == 400
    assert words in response.text


def test_the_history_does_not_give_away_a_table_mates_dispute(played, client_of):
    alice = client_of("al", players=["alice"])
    for query in ("dispute=open", "dispute=open&player=bob"):
        assert alice.get(f"/api/v1/rounds/?{query}").json()["results"] == []


@pytest.mark.parametrize("query", ["finding=wrong_payout", "dispute=open", "dispute=open&finding=underpaid"])
def test_the_history_pages_through_a_figures_rounds_once_each(source, api, query):
    for result in send(source, *(a_mispaid_round(f"R{number}") for number in range(3))):
        for player in ("alice", "bob"):
            api.post("/api/v1/disputes/", {"round": result.record.id, "player": player, "message": "Wrong."})
    first = api.get(f"/api/v1/rounds/?{query}&limit=2").json()
    rounds = first["results"] + api.get(first["next"]).json()["results"]
    assert [each["ref"] for each in rounds] == ["R2", "R1", "R0"]


def test_a_role_in_the_history_needs_a_player(api):
    assert api.get("/api/v1/rounds/?role=banker").json()["errors"][0]["attr"] == "role"


def test_the_pages_are_accessible_and_fit_a_phone(page, source, played, make_user):
    send(source, *(each | {"ref": f"H{each['ref']}"} for each in history(1, 400, cheat_rounds=400)))
    make_user("ann", "Auditors")
    page.set_viewport_size({"width": 375, "height": 700})
    sign_in(page, "ann")
    for url in PAGES:
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, url
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
