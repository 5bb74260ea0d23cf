import pytest
from axe_playwright_python.sync_playwright import Axe

from rounds.ledger.load import load_rounds
from rounds.models import Deal, OpenDeal, Refusal, Round
from rounds.tests.support import a_round, record, sign_in

SEATING = {"ref": "D1", "rules": "classic", "banker": 1, "player_1": "ann", "player_2": "", "player_3": "bo"}


@pytest.fixture
def operator(client_of):
    return client_of("op", "Operators")


@pytest.fixture
def url(operator):
    return operator.post("/deal/").url


def test_only_operators_deal(client, client_of, url):
    auditor = client_of("ann", "Auditors")
    assert [auditor.get(url).status_code, auditor.post("/deal/").status_code] == [403, 403]
    assert client.post("/deal/").url.startswith("/accounts/login/")


def test_a_slip_is_shown_at_its_field_and_deals_nothing(operator, url):
    assert list(operator.post(url, SEATING | {"bet_3": "lots"}).context["form"].errors) == ["bet_3"]
    assert "Seat at least two" in operator.post(url, {"ref": "D1", "rules": "classic"}).text
    assert "one banker" in operator.post(url, SEATING | {"banker": 2}).text
    assert (Refusal.objects.count(), Round.objects.count(), OpenDeal.objects.count()) == (0, 0, 1)


def test_a_taken_ref_can_be_changed_and_a_double_click_is_one_round(operator, url, source):
    record(source, a_round("D1"))
    assert list(operator.post(url, SEATING).context["form"].errors) == ["ref"]
    first, second = (operator.post(url, SEATING | {"ref": "D2"}).url for _ in range(2))
    assert first == second == f"/rounds/{Round.objects.get(ref='D2').pk}/"


def test_an_expired_deal_offers_a_new_one(operator, url):
    assert url in operator.get("/deal/").text
    OpenDeal.objects.all().delete()
    assert "has expired" in operator.post(url, SEATING).text
    assert url not in operator.get("/deal/").text


@pytest.mark.parametrize("like", ["x", "-1", "9" * 30, "12345"])
def test_an_unknown_round_to_copy_gives_empty_seats(operator, url, like):
    assert operator.get(url, {"like": like}).context["form"]["player_1"].value() is None


def test_dealing_round_after_round_and_checking_the_receipt(page, make_user, tmp_path):
    def is_accessible():
        assert Axe().run(page).response["violations"] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.set_viewport_size({"width": 375, "height": 800})
    make_user("op", "Operators")
    sign_in(page, "op")
    page.goto("/deal/")
    is_accessible()
    page.click("text=Commit to a shuffle >> nth=0")
    commitment = page.inner_text(".commitment code")
    page.fill("[name=player_1]", "小红")
    page.click("text=Add a seat")
    for name, value in {
        "player_4": "<b>bo",
        "bet_4": "10",
        "balance_4": "500",
        "client_seed_4": "lucky",
    }.items():
        page.fill(f"[name={name}]", value)
    is_accessible()
    page.click("text=Deal the cards")

    shown = page.inner_text("[aria-labelledby=deal-title]")
    assert all(
        part in shown for part in (commitment, Deal.objects.get().server_seed, "lucky", "exactly these")
    )
    with page.expect_download() as download:
        page.click("text=Download the receipt")
    download.value.save_as(tmp_path / "receipt.json")

    page.click("text=Deal the next round")
    [first] = load_rounds([Round.objects.get().pk])
    assert page.inner_text(".commitment code") != commitment
    assert [page.input_value(f"[name={name}_2]") for name in ("player", "bet", "balance", "client_seed")] == [
        *("<b>bo", "10", str(500 + first.hands[1].net // 100), "")
    ]

    page.context.clear_cookies()
    page.goto("/verify/")
    page.set_input_files("[name=file]", tmp_path / "receipt.json")
    page.click("main button")
    assert "The commitment was logged before the round" in page.inner_text("main")
    is_accessible()
