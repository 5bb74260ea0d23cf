"""Who may change whose account. Above all: an operator has no way to become staff, or to act as staff."""

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from rounds.models import Player, PlayerAccount
from rounds.tests.support import PASSWORD, record

USERS = "/admin/auth/user/"
NEW = {"password1": "a new long secret", "password2": "a new long secret"}


@pytest.fixture
def operator(client_of):
    return client_of("olga", "Operators")


@pytest.fixture
def root(db):
    client = Client()
    client.force_login(User.objects.create_superuser("root", password=PASSWORD))
    return client


@pytest.fixture
def bob(source):
    record(source)
    return Player.objects.get(name="bob")


def user(name):
    return User.objects.get(username=name)


def every_role():
    return {
        "groups": list(Group.objects.values_list("pk", flat=True)),
        "is_superuser": "on",
        "is_staff": "on",
    }


def link(client, player, name, action="link"):
    return client.post(f"/admin/rounds/player/{player.pk}/change/", {"action": action, "username": name})


def test_an_operator_makes_an_account_for_a_player(operator, bob):
    assert f'value="{bob.pk}" selected' in operator.get(f"{USERS}add/?player={bob.pk}").text
    operator.post(f"{USERS}add/", {"username": "robert", "player": bob.pk, **NEW})
    assert PlayerAccount.objects.get().user.check_password(NEW["password1"])
    assert PlayerAccount.objects.get().player == bob


def test_an_operator_resets_and_switches_off_a_players_account(operator, make_user):
    pk = make_user("robert").pk
    operator.post(f"{USERS}{pk}/password/", NEW)
    operator.post(f"{USERS}{pk}/change/", {})
    assert user("robert").check_password(NEW["password1"])
    assert not user("robert").is_active


def test_roles_that_an_operator_posts_are_not_read(operator):
    operator.post(f"{USERS}add/", {"username": "friend", **NEW, **every_role()})
    changed = operator.post(f"{USERS}{user('friend').pk}/change/", {"is_active": "on", **every_role()})
    assert changed.status_code == 302
    friend = user("friend")
    assert (friend.is_staff, friend.is_superuser, friend.groups.count()) == (False, False, 0)


@pytest.mark.parametrize("name", ["olga", "ann", "root", "retired"])
def test_an_operator_cannot_touch_staff(operator, root, make_user, bob, name):
    make_user("ann", "Auditors")
    User.objects.filter(pk=make_user("retired", "Auditors").pk).update(is_active=False)
    before = list(User.objects.order_by("pk").values())
    pk = user(name).pk
    assert operator.post(f"{USERS}{pk}/password/", NEW).status_code == 403
    assert operator.post(f"{USERS}{pk}/change/", {"is_active": "on", **every_role()}).status_code == 403
    assert "Only a superuser" in link(operator, bob, name).text
    assert list(User.objects.order_by("pk").values()) == before
    assert not PlayerAccount.objects.exists()


def test_only_a_superuser_frees_staff_from_their_own_rounds(operator, root, bob):
    link(root, bob, "olga")
    link(operator, bob, "olga", "unlink")
    assert PlayerAccount.objects.get().user == user("olga")
    link(root, bob, "olga", "unlink")
    assert not PlayerAccount.objects.exists()


def test_an_operator_links_and_unlinks_a_players_account(operator, make_user, bob):
    make_user("robert")
    assert "no account with this username" in link(operator, bob, "nobody").text
    link(operator, bob, "robert")
    assert PlayerAccount.objects.get().player == bob
    link(operator, bob, "robert", "unlink")
    assert not PlayerAccount.objects.exists()


def test_a_password_from_before_a_promotion_stops_working(root, client_of):
    session = client_of("robert")
    pk, auditors = user("robert").pk, Group.objects.get(name="Auditors").pk
    response = root.post(f"{USERS}{pk}/change/", {"is_active": "on", "groups": [auditors]})
    assert response.url == f"{USERS}{pk}/password/"
    assert not user("robert").check_password(PASSWORD)
    assert session.get("/admin/").status_code == 302


def test_a_superuser_adds_staff_and_changes_their_roles(root):
    auditors, operators = Group.objects.order_by("name").values_list("pk", flat=True)
    root.post(f"{USERS}add/", {"username": "ann", "groups": [auditors], **NEW})
    root.post(f"{USERS}{user('ann').pk}/change/", {"is_active": "on", "groups": [operators]})
    assert user("ann").groups.get().name == "Operators"
    assert user("ann").check_password(NEW["password1"])


def test_a_superuser_cannot_lock_themselves_out(root):
    assert root.post(f"{USERS}{user('root').pk}/change/", {}).status_code == 302
    assert (user("root").is_active, user("root").is_superuser) == (True, True)


def test_nobody_is_deleted_or_renamed(root, make_user):
    pk = make_user("ann", "Auditors").pk
    assert root.post(f"{USERS}{pk}/delete/", {"post": "yes"}).status_code == 403
    root.post(USERS, {"action": "delete_selected", "_selected_action": pk, "post": "yes"})
    root.post(f"{USERS}{pk}/change/", {"username": "anne", "is_active": "on"})
    assert User.objects.get(pk=pk).username == "ann"


def test_the_two_groups_are_fixed(root):
    pk = Group.objects.get(name="Auditors").pk
    for url in ("add", f"{pk}/change", f"{pk}/delete"):
        assert root.post(f"/admin/auth/group/{url}/", {"name": "x", "post": "yes"}).status_code == 403


def test_an_auditor_looks_but_changes_nothing(client_of, make_user, bob):
    auditor, robert = client_of("ann", "Auditors"), make_user("robert")
    page = auditor.get(f"{USERS}{robert.pk}/change/")
    assert page.status_code == 200
    assert "md5" not in page.text
    assert auditor.get(f"{USERS}?password__startswith=md5").status_code == 400
    assert auditor.post(f"{USERS}{robert.pk}/password/", NEW).status_code == 403
    assert auditor.post(f"{USERS}add/", {"username": "friend", **NEW}).status_code == 403
    assert link(auditor, bob, "robert").status_code == 403
