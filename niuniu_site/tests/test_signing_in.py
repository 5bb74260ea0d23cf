from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from rounds.tests.support import PASSWORD


@pytest.fixture(autouse=True)
def robert(make_user):
    return make_user("robert")


def attempt(password, name="robert", url="/accounts/login/", **meta):
    return Client(**meta).post(url, {"username": name, "password": password}, follow=url.startswith("/admin"))


def lock_out(**options):
    return [attempt("wrong", **options).status_code for _ in range(5)]


@pytest.mark.parametrize("url", ["/accounts/login/", "/admin/login/"])
def test_five_wrong_passwords_pause_the_right_one_too(url):
    assert lock_out(url=url) == [200, 200, 200, 200, 429]
    response = attempt(PASSWORD)
    assert (response.status_code, response["Retry-After"]) == (429, "900")
    assert "paused for 15 minutes" in response.text


def test_a_pause_ends_by_itself():
    lock_out()
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert attempt(PASSWORD).status_code == 302


def test_a_stranger_cannot_lock_someone_out_from_elsewhere():
    lock_out(REMOTE_ADDR="192.0.2.1")
    assert attempt(PASSWORD).status_code == 302


def test_a_made_up_forwarding_header_does_not_escape_the_pause():
    lock_out()
    assert attempt(PASSWORD, HTTP_X_FORWARDED_FOR="192.0.2.9").status_code == 429


def test_an_operator_lifts_a_players_pause_but_not_staffs(client_of, make_user, robert):
    ann = make_user("ann", "Auditors")
    lock_out(), lock_out(name="ann")
    chosen = {"action": "lift_pauses", "_selected_action": [robert.pk, ann.pk]}
    client_of("olga", "Operators").post("/admin/auth/user/", chosen)
    assert [attempt(PASSWORD, name).status_code for name in ("robert", "ann")] == [302, 429]


def test_a_failed_attempt_keeps_no_password():
    attempt("nearly the right one")
    assert "nearly" not in str(AccessAttempt.objects.values().get())


def test_changing_the_password_signs_out_other_browsers(robert):
    here, elsewhere = Client(), Client()
    here.force_login(robert), elsewhere.force_login(robert)

    def change(old, new):
        fields = {"old_password": old, "new_password1": new, "new_password2": new}
        return here.post("/accounts/password/", fields).status_code

    assert [change("wrong", "a new long secret"), change(PASSWORD, "12345678")] == [200, 200]
    assert change(PASSWORD, "a new long secret") == 302
    assert User.objects.get().check_password("a new long secret")
    assert [each.get("/accounts/password/").status_code for each in (here, elsewhere)] == [200, 302]
