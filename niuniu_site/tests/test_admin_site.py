"""What holds for every screen in the admin, whoever wrote it."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.management import call_command
from django.urls import reverse

from rounds.accounts.services import create_link
from rounds.models import AuditRun, Player
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record, send, sign_in

admin.autodiscover()
HOSTILE = "<script>{{x}}"


@pytest.fixture
def root(db, client):
    client.force_login(User.objects.create_superuser("root"))
    return client


def lists():
    return {
        model: reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        for model in admin.site._registry
    }


def screens():
    yield "/admin/"
    for model, url in lists().items():
        yield from (url, f"{url}add/")
        if row := model._default_manager.last():
            yield f"{url}{row.pk}/change/"


@pytest.mark.parametrize("group", ["Auditors", "Operators"])
def test_the_group_alone_lets_someone_in(client_of, group):
    member = client_of("ann", group)
    User.objects.update(is_staff=False)
    assert member.get("/admin/").status_code == 200


def test_djangos_staff_flag_lets_nobody_in(client_of):
    player = client_of("robert")
    User.objects.update(is_staff=True)
    assert player.get("/admin/", follow=True).status_code == 403


def test_a_stranger_signs_in_on_the_sites_page_and_comes_back(client, db):
    response = client.get("/admin/rounds/source/", follow=True)
    assert response.request["PATH_INFO"] == "/accounts/login/"
    assert response.context["next"] == "/admin/rounds/source/"


def test_only_our_own_screens_and_accounts_are_offered():
    assert {model._meta.app_label for model in lists()} <= {"rounds", "rules", "auth"}
    assert admin.site.check(None) == []


def test_no_screen_has_inline_code_or_lists_every_row_in_a_widget(root, source, api):
    send(source, *(a_round(f"crowd{n}", bob={"player": f"crowd{n}"}) for n in range(3)))
    record(source, a_mispaid_round(HOSTILE, table=HOSTILE))
    record(source, a_round("R2", bob={"player": HOSTILE}))
    create_link(player=Player.objects.get(name=HOSTILE), actor=OPERATOR)
    for url in screens():
        page = root.get(url, follow=True)
        assert page.status_code in (200, 403), url
        assert not re.search(r'<style|\sstyle="|\son[a-z]+="|<script(?![^>]*(src=|/json))', page.text), url
        assert not re.search("<option[^>]*>crowd", page.text), url


@pytest.mark.parametrize("junk", ["%00", "9" * 30, "-1", "%ED%A0%80", "%27%22"])
def test_junk_in_an_address_is_never_a_server_error(root, source, junk):
    record(source)
    urls = [
        f"/admin/record/?after={junk}",
        f"/admin/record/?source={junk}",
        f"/admin/auth/user/{junk}/password/",
    ]
    for url in lists().values():
        urls += [f"{url}{junk}/change/", f"{url}{junk}/history/"]
        urls += [f"{url}?{name}={junk}" for name in ("q", "p", "o", "source__id__exact", "groups__id__exact")]
    for url in urls:
        assert root.get(url).status_code < 500, url


def test_the_first_page_leads_with_the_work_and_the_audit(transactional_db, root, source):
    record(source, a_mispaid_round())
    page = root.get("/admin/").text
    assert "<strong>1</strong> Flagged rounds" in page
    assert "No audit has run yet" in page
    call_command("audit")
    assert "found no problems" in root.get("/admin/").text
    AuditRun.objects.update(problem_count=2)
    assert "found 2 problems" in root.get("/admin/").text


def test_an_operators_screens_fit_a_phone(page, make_user):
    make_user("olga", "Operators")
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    sign_in(page, "olga")
    # The stock forms, for the fixture's check that the policy blocks nothing of theirs.
    for url in ("rounds/source/add/", "rounds/apikey/add/", "auth/user/add/", "auth/user/", ""):
        page.goto(f"/admin/{url}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert [violation["id"] for violation in Axe().run(page).response["violations"]] == []
