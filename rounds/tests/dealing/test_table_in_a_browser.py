import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rounds.models import Deal
from rounds.tests.support import sign_in

PLAYERS = ["小红", "阿明", "老王", "丽丽", "大伟", "婷婷"]
# Niu 1, no niu, niu-niu, niu 7, niu 8 and no niu, with no card twice.
NIU_1, NONE, NIU_NIU, NIU_7, NIU_8, NONE_LOW = HANDS = [
    *("AD 2S 3C 5D KH", "4S 5S 8S 9C JH", "3H 8D 9D JS KS"),
    *("10S 8H 2C 4D 3S", "QD QC KD 6D 2D", "AC AH 2H 4C 9H"),
]


@pytest.fixture
def phone(page, make_user):
    page.set_viewport_size({"width": 375, "height": 667})
    make_user("op", "Operators")
    sign_in(page, "op")
    return page


def fits_and_is_accessible(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert Axe().run(page).response["violations"] == []


def seat(page, players, **choices):
    page.goto("/table/")
    page.click("form details:has([name=player7]) summary")
    for number, player in enumerate(players, start=1):
        page.fill(f"[name=player{number}]", player)
    for name, value in choices.items():
        page.select_option(f"select[name={name}]", value)
    fits_and_is_accessible(page)
    page.click("form.panel > button")


def totals(page):
    return [int(text.replace("−", "-")) for text in page.locator(".host-totals dd").all_inner_texts()]


def test_six_players_three_rounds_and_an_undo_in_chinese(phone):
    def play(hands):
        """One tap a card, and two more."""
        phone.get_by_role("button", name="点选牌面").click()
        for card in " ".join(hands).split():
            phone.click(f"[data-card='{card}']")
        expect(phone.locator(".host-totals")).to_be_in_viewport(ratio=1)
        phone.locator("#dock").get_by_role("button", name="记录本局").click()
        expect(phone.locator(".host-last")).to_be_visible()

    phone.get_by_role("button", name="中文").click()
    seat(phone, PLAYERS, bank="rotates")
    play(HANDS)
    # 小红 banks niu 1: she takes 10 from each no niu, and pays 30, 20 and 20.
    assert totals(phone) == [-50, -10, 30, 20, 20, -10]
    fits_and_is_accessible(phone)

    play(HANDS)
    phone.get_by_role("button", name="撤销").click()
    expect(phone.locator(".host-last")).to_have_count(0)
    assert totals(phone) == [-50, -10, 30, 20, 20, -10]

    # 阿明 banks again, now with niu-niu, and takes 30 from everyone.
    play([NIU_1, NIU_NIU, NONE, NIU_7, NIU_8, NONE_LOW])
    # 老王 banks niu 7: he takes 20 from three, and pays 30 to niu-niu and 20 to niu 8.
    play([NIU_NIU, NIU_1, NIU_7, NONE, NONE_LOW, NIU_8])
    assert totals(phone) == [
        -50 - 30 + 30,
        -10 + 150 - 20,
        30 - 30 + 10,
        20 - 30 - 20,
        20 - 30 - 20,
        -10 - 30 + 20,
    ]

    phone.get_by_role("button", name="结束并查看谁付给谁").click()
    payments = [" ".join(text.split()) for text in phone.locator(".host-transfers li").all_inner_texts()]
    assert sorted(payments) == sorted(
        ["小红 → 阿明 50", "丽丽 → 阿明 30", "大伟 → 阿明 30", "婷婷 → 阿明 10", "婷婷 → 老王 10"]
    )
    phone.locator(".host-link summary").first.click()
    expect(phone.locator(".host-link svg").first).to_be_visible()
    fits_and_is_accessible(phone)


def test_dealt_cards_are_greyed_out_and_survive_a_reload(phone):
    seat(phone, ["ann", "bo"])
    phone.click("#tap")
    for card in [*NIU_1.split(), "4S"]:
        phone.click(f"[data-card='{card}']")
    expect(phone.locator("[data-card=KH]")).to_be_disabled()
    fits_and_is_accessible(phone)
    phone.reload()
    expect(phone.locator("#deal")).to_be_hidden()
    phone.click("#type")
    assert [phone.input_value(f"#id_cards{number}") for number in (1, 2)] == [NIU_1, "4S"]


def test_the_longest_names_and_largest_amounts_fit(phone):
    seat(phone, [f"{number}{'名W' * 49}" for number in range(10)])
    for number in range(2, 11):
        phone.fill(f"#id_bet{number}", "111111111.11")
    phone.click("#deal")
    for summary in phone.locator("details > summary:visible").all():
        summary.click()
    fits_and_is_accessible(phone)
    phone.click("[value=end]")
    fits_and_is_accessible(phone)


def test_a_round_dealt_with_seeds_can_be_checked_from_its_receipt(phone, tmp_path):
    seat(phone, ["小红", "<b>bo"])
    phone.click("#commit")
    commitment = phone.inner_text(".host-commitment code")
    phone.fill("[name=client_seed2]", "lucky")
    phone.click("#deal")
    phone.click("text=Replay it")
    shown = phone.inner_text("[aria-labelledby=deal-title]")
    assert all(
        part in shown for part in (commitment, Deal.objects.get().server_seed, "lucky", "exactly these")
    )
    with phone.expect_download() as download:
        phone.click("text=Download the receipt")
    download.value.save_as(tmp_path / "receipt.json")

    phone.context.clear_cookies()
    phone.goto("/verify/")
    phone.set_input_files("[name=file]", tmp_path / "receipt.json")
    phone.click("main button")
    assert "The commitment was logged before the round" in phone.inner_text("main")
