"""From a player's complaint to their answer, in a browser."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rounds.models import RoundState
from rounds.tests.cases.steps import an_import, set_limit
from rounds.tests.support import a_round, record, sign_in


def open_list(page, name, model):
    page.context.clear_cookies()
    sign_in(page, name)
    page.goto(f"/admin/rounds/{model}/")


def assert_accessible(page):
    found = Axe().run(page, options={"preload": False}).response["violations"]
    assert [each["id"] for each in found] == []


def test_a_player_had_niu_8_and_lost(page, source, api, ann, ben):
    set_limit(15)
    lost = a_round(bob={"cards": "KS QS JS 3H 5H", "claimed_type": "no_niu"})
    link = api.post("/api/v1/links/", {"player": "bob", "round": record(source, lost).id}).json()["url"]

    page.goto(link.removeprefix("http://testserver"))
    page.get_by_role("button", name="Last step").click()
    page.get_by_label("What went wrong?").fill("I had niu 8 and lost.")
    page.get_by_role("button", name="Dispute this round").click()
    expect(page.get_by_text("An auditor has yet to decide this.")).to_be_visible()
    status_link = page.url

    open_list(page, "ann", "dispute")
    page.get_by_role("link", name="R1").click()
    expect(page.locator("blockquote")).to_have_text("I had niu 8 and lost.")
    expect(page.locator("#resettle tr", has_text="bob")).to_have_text("bob−10+30+20")
    assert "but the rules say Niu 8" in page.locator("#resettle textarea").input_value()
    assert_accessible(page)
    page.locator("#resettle").get_by_role("button", name="Send for approval").click()
    expect(page.get_by_text("is waiting for a second auditor")).to_be_visible()

    open_list(page, "ben", "proposal")
    page.get_by_role("link", name="R1").click()
    page.emulate_media(media="print")
    expect(page.locator(".faces").first).to_be_visible()
    expect(page.locator("#notes")).to_be_hidden()
    page.emulate_media(media="screen")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("Nothing is awaiting approval.")).to_be_visible()

    page.context.clear_cookies()
    page.goto(status_link)
    expect(page.get_by_text("An auditor upheld your dispute.")).to_be_visible()
    expect(page.get_by_text("Resettled +30 Not yet applied")).to_be_visible()
    assert_accessible(page)

    (owed,) = api.get("/api/v1/corrections/?applied=false").json()["results"]
    api.post(f"/api/v1/corrections/{owed['id']}/applied/")
    page.goto(link.removeprefix("http://testserver"))
    expect(page.locator("#dispute")).to_contain_text("Resettled +30 Applied in the game")
    expect(page.locator("#settlements")).to_contain_text("proposed by ann, approved by ben")


def test_withdrawing_an_import_goes_on_by_itself(page, source, make_user, settings):
    settings.DECISIONS_AT_ONCE = 2
    an_import(source, 5)
    open_list(page, make_user("op", "Operators").username, "import")
    page.get_by_role("link", name="night.csv").click()
    page.get_by_label("Reason").fill("Wrong zone.")
    page.get_by_role("button", name="Withdraw this import").click()
    expect(page.get_by_role("status")).to_contain_text("Withdrawn: 5.", timeout=30_000)
    assert set(RoundState.objects.values_list("status", flat=True)) == {"withdrawn"}
