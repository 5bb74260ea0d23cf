"""The host's table, as forms. `test_table_in_a_browser.py` taps through it."""

import pytest

from rounds.cases.services import open_dispute
from rounds.dealing import tables
from rounds.dealing.tables import rounds_at
from rounds.models import (
    Correction,
    Deal,
    HistoryLink,
    HostTable,
    OpenDeal,
    Player,
    PlayerAccount,
    Proposal,
    Refusal,
    Round,
)
from rounds.sources.services import add_source
from rounds.tests.cases.steps import set_limit
from rounds.tests.support import OPERATOR, a_mispaid_round, record
from rules import RuleSet
from rules.services import add_rules

CARDS = {"cards1": "ad 2s 3c 5d kh", "cards2": "黑桃4 黑桃5 黑桃8 梅花9 红桃J", "cards3": "3H 8D 9D JS KS"}
PLAYERS = {"player1": "ann", "player2": "bo", "bet2": "5", "player4": "cy"}


@pytest.fixture
def host(client_of):
    return client_of("olga", "Operators")


def shown(form):
    return {field.name: field.value() for field in form if field.value() is not None}


def start(host, query="", **changes):
    return host.post(
        f"/table/{query}", shown(host.get(f"/table/{query}").context["settings"]) | PLAYERS | changes
    )


def filled(host, url, action, **changes):
    return (
        shown(host.get(url).context["form"])
        | (CARDS if action == "record" else {})
        | changes
        | {"action": action}
    )


def press(host, url, action="record", **changes):
    return host.post(url, filled(host, url, action, **changes), follow=True)


def totals(response):
    return {player: net / 100 for player, net in response.context["totals"]}


def test_bets_date_and_zone_carry_over_and_the_bank_rotates(host):
    url = start(host, bank="rotates", played_at="2026-03-01T20:15", zone="Asia/Shanghai", name="kitchen").url
    assert totals(press(host, url, bet3="20")) == {"ann": -55, "bo": -5, "cy": 60}
    # Ann banked, and bets again what she was seated with.
    assert totals(press(host, url)) == {"ann": -45, "bo": -75, "cy": 120}
    records = rounds_at(HostTable.objects.get()).values()
    assert {(played.table, played.played_at.isoformat(), played.by) for played in records} == {
        ("kitchen", "2026-03-01T12:15:00+00:00", "user:olga")
    }


@pytest.mark.parametrize(("bank", "banker"), [("stays", "bo"), ("rotates", "cy"), ("chosen", "")])
def test_the_next_banker(host, bank, banker):
    url = start(host, bank=bank).url
    assert press(host, url, banker="bo").context["form"]["banker"].value() == banker


SETTING_SLIPS = {
    "bet without a name": ({"bet3": "10"}, "player3"),
    "name twice": ({"player4": " ann "}, "player4"),
    "no amount": ({"bet2": "lots"}, "bet2"),
    "one player": ({"player2": "", "bet2": "", "player4": ""}, "__all__"),
    "in the future": ({"played_at": "2999-01-01T00:00"}, "played_at"),
    "no time": ({"played_at": "soon"}, "played_at"),
}


@pytest.mark.parametrize(("change", "field"), SETTING_SLIPS.values(), ids=SETTING_SLIPS)
def test_a_slip_in_the_seating_is_marked(host, change, field):
    assert list(start(host, **change).context["settings"].errors) == [field]
    assert not HostTable.objects.exists()


ROUND_SLIPS = {
    "four cards": ("record", {"cards2": "4S 5S 8S 9C"}, "cards2"),
    "card twice": ("record", {"cards2": "4S 5S 8S 9C AD"}, "cards2"),
    "joker": ("record", {"cards2": "4S 5S 8S 9C BJ"}, "cards2"),
    "no amount": ("record", {"bet3": "ten"}, "bet3"),
    "no banker": ("record", {"banker": ""}, "__all__"),
    "past the limit": ("record", {"bet3": "10000000000"}, "__all__"),
    "dealing over cards": ("deal", {"cards2": "4S"}, "cards2"),
    "dealing without a bet": ("deal", {"bet2": ""}, "bet2"),
}


@pytest.mark.parametrize(("action", "change", "field"), ROUND_SLIPS.values(), ids=ROUND_SLIPS)
def test_a_slip_in_a_round_is_marked_and_leaves_no_trace(host, action, change, field):
    assert list(press(host, start(host).url, action, **change).context["form"].errors) == [field]
    assert (Round.objects.count(), Refusal.objects.count(), Deal.objects.count()) == (0, 0, 0)


@pytest.mark.parametrize(("action", "model"), [("record", Round), ("deal", Round), ("commit", Deal)])
def test_a_double_click_acts_once(host, action, model):
    url = start(host).url
    data = filled(host, url, action)
    assert [host.post(url, data).status_code for _click in range(2)] == [302, 302]
    assert model.objects.count() == 1


def test_a_double_click_opens_one_table_but_other_names_open_another(host):
    data = shown(host.get("/table/").context["settings"]) | PLAYERS
    first, second, other = (host.post("/table/", sent).url for sent in (data, data, data | {"player1": "di"}))
    assert first == second != other


def test_a_round_from_a_second_phone_is_held_back_with_its_cards(host):
    url = start(host).url
    late = filled(host, url, "record", cards3="10S 8H 2C 4D 3S")
    press(host, url)
    form = host.post(url, late).context["form"]
    assert "changed after the page was opened" in str(form.errors)
    assert Round.objects.count() == 1
    host.post(url, shown(form) | {"action": "record"})
    assert Round.objects.count() == 2


def test_a_host_who_played_undoes_the_last_round_and_mends_it(host, django_user_model):
    add_rules(name="capped", rule_set=RuleSet.from_options({"cap": "pro_rata"}), by="olga")
    url = start(host, bank="rotates", rules="capped").url
    first = press(host, url, balance2="100").context["last"]
    PlayerAccount.objects.create(user=django_user_model.objects.get(), player=Player.objects.get(name="ann"))
    second = press(host, url).context["last"]
    assert (
        "Only the table&#x27;s last round"
        in host.post(url, {"action": "undo", "round": first.id}, follow=True).text
    )
    for _click in range(2):
        undone = host.post(url, {"action": "undo", "round": second.id}, follow=True)
    assert totals(undone) == {"ann": -25, "bo": -5, "cy": 30}
    form = host.get(f"{url}?mend").context["form"]
    assert [form[name].value() for name in ("banker", "balance2", "cards3")] == ["bo", "95", CARDS["cards3"]]
    assert [played.status for _number, played in undone.context["rounds"]] == ["withdrawn", "ok"]


def test_a_disputed_or_dealt_round_is_not_undone(host):
    url = start(host).url
    disputed = press(host, url).context["last"]
    open_dispute(round_id=disputed.id, player="bo", message="Mine was a six.", actor=OPERATOR)
    assert "an auditor must" in host.post(url, {"action": "undo", "round": disputed.id}, follow=True).text
    dealt = press(host, url, "deal").context["last"]
    response = host.post(url, {"action": "undo", "round": dealt.id}, follow=True)
    assert [str(message) for message in response.context["messages"]] == [
        "A dealt round cannot be undone. An auditor can void it."
    ]


def test_seeds_are_used_only_with_the_commitment_that_was_shown(host):
    url = start(host, rules="wild_jokers").url
    deal = press(host, url, "commit", bet2="7").context["deal"]
    played = press(host, url, "deal", client_seed2=" lucky").context["last"]
    assert (played.dealt.commitment, played.dealt.client_seeds) == (deal.commitment, ["", " lucky", ""])
    assert played.hands[1].bet == 700
    press(host, url, "commit")
    data = filled(host, url, "deal", client_seed2="late")
    OpenDeal.objects.all().delete()
    assert "has expired" in host.post(url, data).text


def test_someone_who_left_keeps_their_total_and_the_house_is_paid(host):
    url = start(host, rules="casino").url
    press(host, url)
    host.post(
        url, shown(host.get(url).context["settings"]) | {"action": "settings", "player2": "di", "same2": "no"}
    )
    ended = host.post(url, {"action": "end"}, follow=True)
    assert totals(ended) == {"ann": -25, "di": 0, "cy": 28.5, "bo": -5}
    assert sorted(ended.context["transfers"]) == [("ann", "cy", 2500), ("bo", "", 150), ("bo", "cy", 350)]
    assert "has ended" in str(
        host.post(url, shown(ended.context["form"]) | CARDS | {"action": "record"}, follow=True).text
    )


def test_each_link_opens_its_players_history_and_a_reload_makes_no_more(host, client):
    url = start(host).url
    press(host, url)
    links = host.post(url, {"action": "end"}, follow=True).context["links"]
    assert host.get(url).context["links"] == links
    assert HistoryLink.objects.count() == 3
    assert client.get(links[1][1], follow=True).context["actor"].players[0].name == "bo"


def test_what_was_called_and_paid_is_checked(host):
    last = press(host, start(host).url, claimed_type2="niu_3", paid2="-50").context["last"]
    assert sorted(finding.code for finding in last.findings) == ["wrong_payout", "wrong_type"]


def change(host, url, **changes):
    return host.post(
        url, shown(host.get(url).context["settings"]) | changes | {"action": "settings"}, follow=True
    )


def test_someone_who_joins_gets_the_tables_usual_bet(host):
    form = change(host, start(host, usual_bet="50").url, player4="di").context["form"]
    assert [row["bet"].value() for row in form.rows()] == ["50", "5", "50", "50"]


@pytest.mark.parametrize(("bank", "banker"), [("rotates", "cy"), ("stays", "cy"), ("chosen", "")])
def test_the_bank_moves_on_from_a_banker_who_leaves(host, bank, banker):
    url = start(host, bank=bank).url
    HostTable.objects.update(banker="bo")
    assert change(host, url, player2="", bet2="").context["table"].banker == banker


def test_the_bid_waits_for_the_seeds_and_is_for_one_round(host):
    url = start(host).url
    press(host, url, "commit", bid="3")
    dealt = press(host, url, "deal").context
    assert (dealt["last"].bid, dealt["form"]["bid"].value()) == (3, "")


def test_cards_stay_with_their_players_when_another_phone_changes_the_seats(host):
    url = start(host).url
    late = filled(host, url, "record", bet3="20", **{"initial-bet2": "5", "initial-bet3": "10"})
    change(host, url, player1="", bet1="", bet2="6", player4="di")
    rows = host.post(url, late).context["form"].rows()
    assert [(row["player"], row["cards"].value(), row["bet"].value()) for row in rows] == [
        ("bo", CARDS["cards2"], "6"),
        ("cy", CARDS["cards3"], "20"),
        ("di", "", "10"),
    ]


def test_stale_settings_are_refused_but_a_double_click_is_not(host):
    url = start(host).url
    form = shown(host.get(url).context["settings"]) | {"action": "settings"}
    assert [host.post(url, form | {"player4": "di"}).status_code for _click in range(2)] == [302, 302]
    assert "the table changed after" in host.post(url, form | {"name": "kitchen"}).text
    assert (HostTable.objects.get().name, HostTable.objects.get().players) == ("", ["ann", "bo", "cy", "di"])


def test_a_mended_name_keeps_its_total_and_is_free_for_someone_else(host):
    url = start(host, bank="rotates").url
    press(host, url)
    assert list(change(host, url, player2="bob").context["settings"].errors) == ["same2"]
    mended = change(host, url, player2="bob", same2="yes")
    assert (totals(mended), mended.context["table"].banker) == ({"ann": -25, "bob": -5, "cy": 30}, "bob")
    key = change(host, url, player4="bo").context["table"].seat_keys["bo"]
    after = press(host, url, **{f"cards{key}": "10S 8H 2C 4D 3S"})
    assert totals(after) == {"ann": -15, "bob": -65, "cy": 60, "bo": 20}
    assert after.context["table"].name_now("bo", 1) == "bob"
    assert rounds_at(HostTable.objects.get())[1].hands[1].player == "bo"


def test_a_host_who_played_settles_a_wrong_payout_by_what_was_due(host, django_user_model):
    add_rules(name="capped", rule_set=RuleSet.from_options({"cap": "pro_rata"}), by="olga")
    url = start(host, rules="capped").url
    wrong = press(host, url, paid1="-25", paid2="-50", paid3="30", balance2="100")
    assert "paid bo −50, but the rules say −5" in wrong.text
    PlayerAccount.objects.create(user=django_user_model.objects.get(), player=Player.objects.get(name="ann"))
    ended = host.post(url, {"action": "end"}, follow=True)
    assert ("transfers" in ended.context, "The house" in ended.text) == (False, False)
    for _click in range(2):
        ended = host.post(url, {"action": "settle", "round": wrong.context["last"].id}, follow=True)
    assert sorted(ended.context["transfers"]) == [("ann", "cy", 2500), ("bo", "cy", 500)]
    assert [made.owed for made in ended.context["last"].corrections] == [False]
    assert ended.context["table"].seats[1]["balance"] == "95"


def test_a_host_settles_no_disputed_round_and_none_from_elsewhere(host, source):
    url = start(host).url
    disputed = press(host, url, paid2="-50").context["last"]
    open_dispute(round_id=disputed.id, player="bo", message="I paid too much.", actor=OPERATOR)
    for stored, why in (
        (disputed, "an auditor must"),
        (record(source, a_mispaid_round()), "not one of this"),
    ):
        assert why in host.post(url, {"action": "settle", "round": stored.id}, follow=True).text
    assert not Correction.objects.exists()


def test_past_the_approval_limit_a_host_is_told_to_wait_for_an_auditor(host):
    set_limit(1)
    url = start(host).url
    wrong = press(host, url, paid2="-50").context["last"]
    assert "an auditor must" in host.post(url, {"action": "settle", "round": wrong.id}, follow=True).text
    assert (Proposal.objects.count(), Correction.objects.count()) == (1, 0)


def test_a_source_without_a_zone_takes_its_first_tables(host):
    club = add_source(name="club", actor=OPERATOR)
    for zone in ("Asia/Shanghai", "Europe/Oslo"):
        start(host, "?source=club", zone=zone)
    club.refresh_from_db()
    assert club.timezone == "Asia/Shanghai"


def test_a_full_table_takes_no_more_rounds(host):
    url = start(host).url
    HostTable.objects.update(rounds_played=tables.MOST_ROUNDS)
    assert "Open another" in press(host, url).text


def test_cards_and_amounts_are_typed_plainly_whatever_the_sources_profile(host):
    add_source(name="server", profile={"card_codes": "byte", "decimal_mark": ","}, actor=OPERATOR)
    url = start(host, "?source=server", bet2="2.5").url
    for action in ("record", "deal"):
        assert press(host, url, action).context["last"].hands[1].bet == 250
    assert set(Round.objects.values_list("source__name", flat=True)) == {"server"}


def test_a_table_starts_like_a_recorded_round(host, source):
    like = host.get(f"/table/?like={record(source).id}").context["settings"]
    assert [like[name].value() for name in ("name", "player2", "bet2")] == ["T1", "bob", "10"]
    url = start(host).url
    dealt = press(host, url, "deal").context["last"]
    assert host.get(f"/table/?like={dealt.id}").url == url


@pytest.mark.parametrize("like", ["x", "-1", "9" * 30, "12345"])
def test_an_unknown_round_to_copy_gives_empty_seats(host, like):
    assert host.get("/table/", {"like": like}).context["settings"]["player1"].value() is None


def test_only_operators_host(host, client, client_of):
    url, auditor = start(host).url, client_of("ann", "Auditors")
    assert {auditor.get(url).status_code, auditor.post("/table/").status_code} == {403}
    assert client.get(url).url.startswith("/accounts/login/")
