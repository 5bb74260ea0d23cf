from collections import Counter

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.models import Deal, Source
from rounds.tests.support import OPERATOR, sign_in

# Niu 1, no niu, niu-niu, niu 7, niu 8 and no niu, with no card twice.
NIU_1, NONE, NIU_NIU, NIU_7, NIU_8, NONE_LOW = HANDS = [
    *("AD 2S 3C 5D KH", "4S 5S 8S 9C JH", "3H 8D 9D JS KS"),
    *("10S 8H 2C 4D 3S", "QD QC KD 6D 2D", "AC AH 2H 4C 9H"),
]


@pytest.fixture
def phone(page, make_user):
    page.set_viewport_size({"width": 390, "height": 667})
    make_user("op", "Operators")
    sign_in(page, "op")
    return page


def fits_and_is_accessible(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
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


def tap(page, hands):
    """One tap a card, and one more."""
    page.click("#tap")
    for card in " ".join(hands).split():
        page.click(f"[data-card='{card}']")


def record(page):
    page.locator("#dock").get_by_role("button", name="记录本局").click()
    page.wait_for_load_state()


def change(page, **fields):
    page.click("#settings > summary")
    for name, value in fields.items():
        page.fill(f"#settings [name={name}]", value)
    page.click("[value=settings]")


def test_a_whole_evening_on_two_phones_in_chinese(phone, browser, live_server):
    other = browser.new_context(base_url=live_server.url, viewport=phone.viewport_size).new_page()
    sign_in(other, "op")
    for page in (phone, other):
        page.get_by_role("button", name="中文").click()
    seat(phone, ["小红", "阿名", "老王", "丽丽"], bank="rotates")
    tap(phone, HANDS[:4])
    expect(phone.locator(".host-totals")).to_be_in_viewport(ratio=1)
    record(phone)
    # 小红 banks niu 1: she takes 10 from no niu, and pays 30 and 20.
    assert totals(phone) == [-40, -10, 30, 20]

    change(phone, player2="阿明")
    phone.select_option("[name=same2]", "yes")
    phone.click("[value=settings]")
    tap(phone, HANDS[:4])
    record(phone)
    phone.get_by_role("button", name="撤销").click()
    expect(phone.locator(".host-last")).to_have_count(0)
    assert totals(phone) == [-40, -10, 30, 20]

    # 丽丽 takes the bank at ×2, and the page is reloaded with only some cards in.
    phone.check("#banker4")
    phone.fill("#id_bet3", "5")
    phone.fill("#id_bid", "2")
    tap(phone, HANDS[:2])
    phone.reload()
    tap(phone, HANDS[2:4])
    # Meanwhile, on the other phone, 小红 leaves and 大伟 joins.
    other.goto(phone.url)
    change(other, player1="", bet1="", player5="大伟")
    record(phone)
    expect(phone.locator(".notice.error")).to_be_visible()
    tap(phone, [NIU_8])
    record(phone)
    # Her niu 7 takes 40 from no niu, and pays 30 to niu-niu and 40 to niu 8.
    assert totals(phone) == [-10 - 40, 30 + 30, 20 - 30, 40, -40]
    change(other, player2="老李")
    expect(other.locator(".notice.error")).to_be_visible()

    # 大伟 banks niu 8, and 阿明 is charged 25 where 20 is due.
    phone.click("#round details summary")
    for name, paid in {"阿明": "-25", "大伟": "25"}.items():
        phone.locator(".host-claims", has_text=name).locator("input").fill(paid)
    tap(phone, HANDS[1:5])
    record(phone)
    expect(phone.locator(".host-flagged")).to_contain_text("−25")
    fits_and_is_accessible(phone)
    phone.click("[value=settle]")
    expect(phone.locator(".host-flagged")).to_have_count(0)

    phone.get_by_role("button", name="结束并查看谁付给谁").click()
    left = Counter()
    for stored in all_rounds(OPERATOR, RoundFilter()):
        left.update({hand.player.replace("阿名", "阿明"): hand.net for hand in stored.hands})
    assert left == {"小红": -4000, "阿明": -7000, "老王": 7500, "丽丽": -3000, "大伟": 6500}
    for payment in phone.locator(".host-transfers li").all_inner_texts():
        payer, _arrow, payee, amount = payment.split()
        left.update({payer: int(amount) * 100, payee: int(amount) * -100})
    assert set(left.values()) == {0}
    phone.locator(".host-link summary").first.click()
    expect(phone.locator(".host-link svg").first).to_be_visible()
    fits_and_is_accessible(phone)


def test_a_source_without_a_zone_is_offered_the_phones(browser, live_server, transactional_db, make_user):
    Source.objects.update(timezone="")
    make_user("op", "Operators")
    page = browser.new_context(base_url=live_server.url, timezone_id="Asia/Shanghai").new_page()
    sign_in(page, "op")
    page.goto("/table/")
    expect(page.get_by_label("Time zone")).to_have_value("Asia/Shanghai")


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
