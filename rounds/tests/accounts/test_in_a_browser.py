from playwright.sync_api import expect

from rounds.models import ApiKey, HistoryLink, Player, PlayerAccount
from rounds.tests.support import PASSWORD, record, sign_in


def test_save_and_add_another_links_only_the_first_account(page, source, make_user):
    record(source)
    make_user("olga", "Operators")
    sign_in(page, "olga")
    page.goto(f"/admin/rounds/player/{Player.objects.get(name='bob').pk}/change/")
    page.get_by_role("link", name="Make a new account for this player").click()
    expect(page.get_by_label("Sees the rounds of")).to_contain_text("bob (default)")
    for name in ("robert", "stranger"):
        page.fill("[name=username]", name)
        page.fill("[name=password1]", PASSWORD)
        page.fill("[name=password2]", PASSWORD)
        page.get_by_role("button", name="Save and add another").click()
        expect(page.locator(".messagelist")).to_contain_text(name)
    assert list(PlayerAccount.objects.values_list("user__username", "player__name")) == [("robert", "bob")]


def test_reloading_a_new_key_or_link_makes_no_second_one(page, source, make_user):
    record(source)
    make_user("olga", "Operators")
    sign_in(page, "olga")
    secrets = []
    for _key in range(2):
        page.goto("/admin/rounds/apikey/add/")
        page.fill("[name=name]", "game")
        page.get_by_role("button", name="Make the key").click()
        secrets.append(page.inner_text(".secret"))
        page.reload()
        expect(page.locator(".secret")).to_have_text(secrets[-1])
    assert (ApiKey.objects.count(), len(set(secrets))) == (2, 2)

    page.goto(f"/admin/rounds/player/{Player.objects.get(name='bob').pk}/change/")
    page.get_by_role("button", name="Make a link").click()
    expect(page.locator(".secret")).to_be_visible()
    HistoryLink.objects.update(revoked_at=HistoryLink.objects.get().at)
    page.reload()
    expect(page.get_by_text("This has been revoked")).to_be_visible()
    assert HistoryLink.objects.count() == 1
