import pytest

from rounds.history.queries import get_round
from rounds.models import Refusal, Round
from rounds.sources.services import add_source
from rounds.tests.support import OPERATOR, record

RECORD = "/admin/record/"
TYPED = {
    "ref": "H1",
    "table": "kitchen",
    "rules": "classic",
    "played_at": "2026-03-01T20:15",
    "timezone": "Asia/Shanghai",
    "banker": 1,
    "player1": "alice",
    "cards1": "ad 2s 3c 5d kh",
    "player3": "bob",
    "cards3": "黑桃4 黑桃5 黑桃8 梅花9 红桃J",
    "bet3": "10",
}


@pytest.fixture
def operator(client_of):
    return client_of("olga", "Operators")


def confirmed(operator, typed=TYPED, url=RECORD):
    return typed | {"confirm": operator.post(url, typed).context["seen"]}


def test_a_round_is_previewed_and_then_recorded(operator):
    preview = operator.post(RECORD, TYPED)
    assert "check the spelling: alice, bob" in preview.text
    assert not Round.objects.exists()

    following = operator.post(RECORD, confirmed(operator), follow=True).context["form"]
    stored = get_round(OPERATOR, Round.objects.get().pk)
    assert (stored.by, stored.played_at.isoformat()) == ("user:olga", "2026-03-01T12:15:00+00:00")
    assert [(hand.seat, hand.player, hand.due) for hand in stored.hands] == [
        (1, "alice", 1000),
        (3, "bob", -1000),
    ]
    assert [following[name].value() for name in ("table", "player3", "cards3")] == ["kitchen", "bob", None]


def test_a_double_click_records_one_round(operator):
    typed = confirmed(operator)
    assert [operator.post(RECORD, typed).status_code for _ in range(2)] == [302, 302]
    assert Round.objects.count() == 1


def test_a_change_after_the_preview_is_previewed_again(operator):
    response = operator.post(RECORD, confirmed(operator) | {"bet3": "20"})
    assert response.context["record"].hands[1].due == -2000
    assert not Round.objects.exists()


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"cards3": "4S 5S 8S 9C"}, "cards3"),
        ({"cards3": "4S 5S 8S 9C AD"}, "cards3"),
        ({"player3": "alice"}, "player3"),
        ({"player3": "b\0b"}, "player3"),
        ({"bet3": "ten"}, "bet3"),
        ({"played_at": "1999-01-01T00:00"}, "played_at"),
        ({"ref": "R1"}, "ref"),
        ({"banker": ""}, "__all__"),
    ],
)
def test_a_slip_is_marked_at_its_field_and_leaves_no_trace(operator, source, change, field):
    record(source)
    assert list(operator.post(RECORD, TYPED | change).context["form"].errors) == [field]
    assert (Round.objects.count(), Refusal.objects.count()) == (1, 0)


def test_cards_are_typed_as_text_whatever_the_sources_codes(operator):
    add_source(name="server", profile={"card_codes": "byte"}, actor=OPERATOR)
    url = f"{RECORD}?source=server"
    operator.post(url, confirmed(operator, url=url))
    assert Round.objects.get().source.name == "server"


def test_an_auditor_may_not_record(client_of):
    auditor = client_of("ann", "Auditors")
    assert [auditor.get(RECORD).status_code, auditor.post(RECORD, TYPED).status_code] == [403, 403]
