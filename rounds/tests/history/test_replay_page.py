import re

import pytest
from playwright.sync_api import expect

from rounds.tests.support import a_mispaid_round, a_round, record, sign_in


@pytest.fixture
def auditor(client_of):
    return client_of("ann", "Auditors")


def test_without_script_the_page_holds_the_whole_round(auditor, source):
    page = auditor.get(f"/rounds/{record(source, a_mispaid_round()).id}/").text
    for text in (
        "Replay of round R1",
        "Rules: Classic",
        "(UTC)",
        "alice wins: Niu 1 beats No niu.",
        "The game paid bob −20, but the rules say −10.",
        "By the rules: alice +10, bob −10.",
    ):
        assert text in page
    assert page.count('class="seat dealt turned compared paid') == 2


def test_users_text_stays_text(auditor, source):
    hostile = {"player": "<script>x</script>", "claimed_type": "<b>{{x}}%(x)s"}
    stored = record(source, a_round("<i>", table='"><u>', alice={"display_name": "<img>"}, bob=hostile))
    for url in ("/rounds/", f"/rounds/{stored.id}/"):
        page = auditor.get(url).text
        assert "&lt;script&gt;x" in page
        assert not any(markup in page for markup in ("<script>x", "<b>", "<img>", "<u>", "round <i>"))


def test_previous_and_next_stay_within_a_players_rounds(client_of, source):
    first, _other, last = (
        record(source, a_round(ref, bob={"player": name}))
        for ref, name in (("1", "bob"), ("2", "carol"), ("3", "bob"))
    )
    context = client_of("b", players=["bob"]).get(f"/rounds/{first.id}/").context
    assert (context["earlier"], context["later"]) == (None, last.id)


def test_signing_in_filtering_and_stepping_through_a_replay(page, source, make_user):
    record(source, a_round("fine"))
    record(source, a_mispaid_round("wrong"))
    make_user("ann", "Auditors")
    sign_in(page, "ann")
    expect(page.locator(".round-row")).to_have_count(2)

    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("Status").select_option("flagged")
    page.get_by_role("button", name="Show rounds").click()
    expect(page).to_have_url(re.compile("status=flagged"))
    expect(page.locator(".round-row")).to_have_count(1)
    page.get_by_role("link", name="wrong").click()

    narration, faces = page.locator(".narration"), page.locator(".felt .card-face:visible")
    expect(narration).to_contain_text("alice holds the bank")
    page.get_by_role("button", name="Next step").click()
    expect(faces).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(narration).to_contain_text("bob shows No niu")
    expect(faces).to_have_count(5)
    page.get_by_role("link", name="bob against alice").click()
    expect(narration).to_contain_text("alice wins: Niu 1 beats No niu.")
    expect(page.locator(".felt").get_by_text("The game paid −20")).to_be_hidden()

    page.reload()
    expect(page.locator(".counter")).to_have_text("5 / 6")
    page.keyboard.press("ArrowLeft")
    page.clock.install()
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(10_000)
    expect(page).to_have_url(re.compile(r"\?step=6$"))
    expect(page.locator(".felt").get_by_text("The game paid −20")).to_be_visible()
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_home_and_end_and_an_autoplay_that_leaves_the_reader_alone(page, source, make_user):
    stored = record(source)
    make_user("ann", "Auditors")
    page.set_viewport_size({"width": 375, "height": 667})
    sign_in(page, "ann")
    page.goto(f"/rounds/{stored.id}/")
    for key, step in (("End", "6 / 6"), ("Home", "1 / 6")):
        page.keyboard.press(key)
        expect(page.locator(".counter")).to_have_text(step)

    page.clock.install()
    page.get_by_role("button", name="Play").click()
    page.locator("#settlements").scroll_into_view_if_needed()
    page.clock.run_for(10_000)
    expect(page.locator(".counter")).to_have_text("6 / 6")
    expect(page.locator("#settlements")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("player-0123456789-0123456789", "player-0…23456789"),
        ("一二三四五六七八九十甲乙丙", "一二三四…十甲乙丙"),
    ],
)
def test_a_long_name_is_shortened_in_the_story_and_whole_in_the_result(auditor, source, name, short):
    page = auditor.get(f"/rounds/{record(source, a_round(bob={'player': name})).id}/").text
    assert (f"{short} shows No niu" in page, f"<strong><bdi>{name}</bdi>" in page) == (True, True)


def test_switching_language_keeps_the_step_and_a_dispute_that_is_being_written(page, source, make_user):
    stored = record(source)
    make_user("b", players=["bob"])
    sign_in(page, "b")
    page.goto(f"/rounds/{stored.id}/")
    page.keyboard.press("End")
    page.fill("[name=message]", "My cards were")
    page.get_by_role("button", name="中文").click()
    expect(page.locator("html")).to_have_attribute("lang", "zh-hans")
    expect(page.locator(".counter")).to_have_text("6 / 6")
    expect(page.locator("[name=message]")).to_have_value("My cards were")


def test_the_replay_shows_rules_that_have_no_name(client_of, source):
    stored = record(source, a_round(rules={"base": "club", "commission_percent": 7}))
    bob = client_of("b", players=["bob"])
    page = bob.get(f"/rounds/{stored.id}/").text
    assert "7%" in page.split('id="rules-title"')[1].split("</section>")[0]
    assert "7%" in bob.get(re.search(r'href="(/rules/[0-9a-f]{64}/[^"]*)"', page)[1]).text
