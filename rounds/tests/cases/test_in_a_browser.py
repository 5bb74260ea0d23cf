"""Mistakes that only a browser shows: double clicks, expired links and narrow screens."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from rounds.models import AppliedMark, Correction, HistoryLink, Replacement
from rounds.tests.cases.steps import an_import, case_path, correct, dispute, set_limit, status_path
from rounds.tests.cases.test_story import assert_accessible, open_list
from rounds.tests.support import a_mispaid_round, a_round, a_shared_round, record
from rules.engine.amounts import LARGEST_AMOUNT

PHONE = {"width": 375, "height": 667}


def follow_link(page, api, player, round_id):
    link = api.post("/api/v1/links/", {"player": player, "round": round_id}).json()["url"]
    page.goto(link.removeprefix("http://testserver"))


@pytest.mark.parametrize(("queue", "button"), [("flaggedround", "Resettle"), ("proposal", "Approve")])
def test_a_double_click_decides_one_case_though_the_next_has_loaded(page, source, ann, ben, queue, button):
    ids = [record(source, a_mispaid_round(ref)).id for ref in "ABC"]
    if queue == "proposal":
        set_limit(0)
        for round_id in ids:
            correct(round_id, ben)
    open_list(page, "ann", queue)
    page.locator("#result_list .field-link a").first.click()
    # The animations' clock stands still, so that a slow machine cannot make this a later, deliberate click.
    page.get_by_role("button", name=button).hover()
    page.add_init_script(
        "addEventListener('DOMContentLoaded', () => document.getAnimations().map(a => a.pause()))"
    )
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()
    box = page.get_by_role("button", name=button).bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    page.wait_for_timeout(700)
    assert Correction.objects.count() == 1

    page.evaluate("document.getAnimations().map(a => a.finish())")
    with page.expect_navigation():
        page.mouse.click(box["x"] + 5, box["y"] + 5)
    assert Correction.objects.count() == 2


def test_marking_applied_warns_first_on_the_case_screen_and_in_the_report(page, source, ann):
    first, _second = (correct(record(source, a_mispaid_round(ref)).id, ann) for ref in "AB")
    open_list(page, "ann", "correction")
    page.goto(case_path(first.round_id))
    page.get_by_text("Mark as applied in the game").click()
    expect(page.get_by_text("A mark cannot be taken back.")).to_be_visible()
    page.get_by_role("button", name="The game has booked them").click()
    # It is not sent until it says whose entries.
    page.get_by_label("Whose entries").select_option(label="Everyone's")
    assert not AppliedMark.objects.exists()
    page.get_by_role("button", name="The game has booked them").click()
    expect(page.get_by_text("The correction is marked as applied.")).to_be_visible()

    page.goto("/reports/owed/")
    assert_accessible(page)
    page.get_by_role("link", name="bob").click()
    page.get_by_role("link", name="Mark all of this player's as applied").click()
    expect(page.get_by_text("1 correction moves +10 for bob.")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Mark as applied in the game").click()
    expect(page.get_by_text("Nothing to pay or to collect")).to_be_visible()


def test_an_import_is_judged_again_after_a_preview_and_goes_on_by_itself(page, source, make_user, settings):
    settings.DECISIONS_AT_ONCE = 2
    an_import(source, 5)
    open_list(page, make_user("op", "Operators").username, "import")
    page.get_by_role("link", name="night.csv").click()
    page.get_by_role("link", name="Judge again under other rules").click()
    page.get_by_label("The rules that they were really played under").select_option("1 crazy")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("status")).to_contain_text("the first 2 of 5 rounds")
    assert_accessible(page)
    page.get_by_label("Reason").fill("Wrong rules.")
    page.get_by_role("button", name="Replace the rounds").click()
    expect(page.get_by_role("status")).to_contain_text("Replaced: 5.", timeout=30_000)
    assert Replacement.objects.count() == 5


def test_on_a_phone_the_address_to_keep_is_in_view_and_can_be_copied(page, api, mispaid):
    page.set_viewport_size(PHONE)
    page.context.grant_permissions(["clipboard-read"])
    follow_link(page, api, "bob", mispaid)
    page.get_by_label("What went wrong?").fill("Too much.")
    page.get_by_role("button", name="Dispute this round").click()
    expect(page.get_by_role("status")).to_contain_text("Your dispute has been sent. Keep this address.")
    expect(page.get_by_role("button", name="Copy")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == page.url


def test_a_link_that_expires_while_a_dispute_is_typed_keeps_the_text(page, api, mispaid):
    # The answer is a 403, which a browser writes to its console, so this tab is not the one that is watched.
    tab = page.context.new_page()
    follow_link(tab, api, "bob", mispaid)
    tab.get_by_label("What went wrong?").fill("我输多了")
    HistoryLink.objects.update(expires_at=timezone.now() - timedelta(1))
    tab.get_by_role("button", name="Dispute this round").click()
    expect(tab.locator("h1")).to_contain_text("expired")
    expect(tab.locator("textarea")).to_have_value("我输多了")


def test_no_players_page_is_wider_than_a_phone_with_the_longest_names_and_amounts(page, source, api, ann):
    name, huge = "W" * 100, LARGEST_AMOUNT // 200
    own = {"player": name, "display_name": "名" * 100, "paid": -huge}
    for data in (a_round("R" * 100, bob=own, table="T" * 100), a_shared_round(bob=own)):
        round_id = record(source, data).id
        opened = dispute(round_id, name, "x" * 500)
        correct(round_id, ann, dispute_id=opened.pk, reason="y" * 500)
    page.set_viewport_size(PHONE)
    follow_link(page, api, name, round_id)
    reports = ("/players/", "/reports/", "/reports/findings/", "/reports/owed/", "/reports/fairness/")
    for address in (*reports, "/disputes/", status_path(opened), f"/rounds/{round_id - 1}/dispute/"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address
        # Nor does a table scroll sideways, which could cut an amount so that it reads as a smaller one.
        assert page.evaluate(
            "[...document.querySelectorAll('.scroll')].every(s => s.scrollWidth <= s.clientWidth)"
        )
