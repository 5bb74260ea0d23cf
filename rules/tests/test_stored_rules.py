from dataclasses import asdict

import pytest

from rules import RulesError, RuleSet, services
from rules.engine.named import NamedRules
from rules.engine.odds import count_odds, shipped_odds
from rules.management.rules_option import resolve_rules
from rules.models import RuleVersion, StoredOdds
from rules.queries import find_rules, known_odds
from rules.services import add_rules, ensure_stored, odds_for

pytestmark = pytest.mark.django_db
CLUB, CRAZY = RuleSet.preset("club"), RuleSet.preset("crazy")
PUSHES = RuleSet.from_options({"ties": "push", "deck": "no_faces"})


@pytest.fixture
def counted(monkeypatch):
    """The rule sets whose odds have been counted."""
    rule_sets, count = [], services.take_census
    monkeypatch.setattr(services, "take_census", lambda rules: rule_sets.append(rules) or count(rules))
    return rule_sets


def test_a_name_means_its_newest_version_and_the_same_rules_add_none():
    versions = [
        add_rules(name="friday", rule_set=rules, by="ann").version for rules in (CLUB, CLUB, CRAZY, CLUB)
    ]
    assert versions == [1, 1, 2, 3]
    assert find_rules("friday") == ("friday", 3, CLUB)
    assert find_rules("friday", CRAZY.fingerprint).version == 2


def test_a_version_taken_meanwhile_moves_ours_on(monkeypatch):
    add_rules(name="friday", rule_set=CLUB, by="ann")
    stale, versions_of = [RuleVersion.objects.none()], services.versions_of
    monkeypatch.setattr(services, "versions_of", lambda name: stale.pop() if stale else versions_of(name))
    assert add_rules(name="friday", rule_set=CRAZY, by="bo").version == 2


@pytest.mark.parametrize(
    "name",
    ["club", "Club", " ", "a/b", "..", "a\0", "\ud800", "x" * 101, "f" * 64, "{x", "my.toml"],
    ids=ascii,
)
def test_names_that_cannot_be(name):
    with pytest.raises(RulesError) as caught:
        add_rules(name=name, rule_set=CLUB, by="ann")
    assert caught.value.attr == "name"


def test_odds_are_counted_once_when_rules_are_saved(counted, client):
    add_rules(name="pushes", rule_set=PUSHES, by="ann")
    assert odds_for(PUSHES).hands == 658_008
    assert odds_for(CLUB) == shipped_odds()[CLUB]
    assert counted == [PUSHES]
    assert client.get("/api/v1/rule-sets/pushes/").json()["odds"]["pushes"] == odds_for(PUSHES).pushes
    page = client.get("/rules/pushes/").text
    assert "Push" in page
    assert "Cannot occur under these rules" in page


def test_the_odds_that_release_1_stored_are_still_read():
    odds = count_odds(PUSHES)
    StoredOdds.objects.create(fingerprint=PUSHES.fingerprint, figures=asdict(odds))
    assert known_odds([PUSHES]) == {PUSHES: odds}


def test_no_stranger_can_have_odds_counted(counted, client):
    name = ensure_stored(rules=NamedRules.of(PUSHES), by="key:game").name
    assert "have not been counted yet" in client.get(f"/rules/{name}/").text
    assert client.get(f"/api/v1/rule-sets/{name}/").json()["odds"] is None
    assert client.get("/api/v1/rule-sets/").json()["results"][-1]["name"] == name
    assert name not in client.get("/rules/").text
    assert client.get("/calculator/", {"rules": name, "deal": 1}, follow=True).status_code == 200
    assert counted == []
    assert not StoredOdds.objects.exists()


def test_the_api_lists_presets_and_then_names_page_by_page(client):
    for name, rules in [("b", CLUB), ("a", CLUB), ("b", CRAZY)]:
        add_rules(name=name, rule_set=rules, by="ann")
    ensure_stored(rules=NamedRules.of(CLUB), by="key:game")
    seen, address = [], "/api/v1/rule-sets/?limit=1"
    while address:
        answer = client.get(address).json()
        seen += [(each["name"], each["version"]) for each in answer["results"]]
        address = answer["next"]
    presets = ["classic", "club", "crazy", "casino", "casino_equal", "showdown"]
    presets += ["wild_jokers", "hundred_players", "bull_bull"]
    assert seen == [*((name, 1) for name in presets), ("a", 1), ("b", 2)]


def test_rules_stored_before_a_preset_took_their_name_keep_it(client):
    RuleVersion.objects.create(
        name="bull_bull", options=CRAZY.options, fingerprint=CRAZY.fingerprint, by="ann"
    )
    assert find_rules("bull_bull").rule_set == resolve_rules("bull_bull").rule_set == CRAZY
    listed = client.get("/api/v1/rule-sets/").json()["results"]
    assert [(each["preset"], each["fingerprint"]) for each in listed if each["name"] == "bull_bull"] == [
        (False, CRAZY.fingerprint)
    ]
    preset = RuleSet.preset("bull_bull")
    assert ensure_stored(rules=NamedRules.of(preset), by="key:game").fingerprint == preset.fingerprint


def test_an_earlier_version_stays_readable(client):
    for rules in (CLUB, CRAZY):
        add_rules(name="周五 <b>", rule_set=rules, by="ann")
    first = client.get("/api/v1/rule-sets/周五 <b>/?version=1").json()
    assert (first["fingerprint"], first["options"]) == (CLUB.fingerprint, CLUB.options)
    page = client.get("/rules/周五 <b>/?version=1").text
    assert "earlier version" in page
    assert "Straight flush" not in page
    assert "Straight flush" in client.get("/rules/周五 <b>/").text
    assert "周五 &lt;b&gt;" in client.get("/rules/").text


@pytest.mark.parametrize("query", ["limit=0", "limit=x", "limit=1&limit=2", "name=club", "cursor=%00"])
def test_a_bad_parameter_is_refused(client, query):
    assert client.get(f"/api/v1/rule-sets/?{query}").status_code == 400


@pytest.mark.parametrize("start", ["/rules/", "/api/v1/rule-sets/"])
@pytest.mark.parametrize("rest", ["nope/", "%00/", "club/?version=2", f"nope/?version={10**30}"])
def test_what_is_not_there(client, start, rest):
    assert client.get(start + rest).status_code == 404


def test_the_page_teaches_the_classic_rules(client):
    page = client.get("/rules/classic/").text
    for fact in (
        "51.929%",
        "5.139%",
        "33.510%",
        "1 in 4,332",
        "Four cards of one rank.",
        "Niu 1 to 9, Five-small",
    ):
        assert fact in page
    assert page.index("Five-small") < page.index("Bomb") < page.index("No niu")
