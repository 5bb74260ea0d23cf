"""Fixtures for every test folder."""

import os
import shutil

import pytest
from django.contrib.auth.models import Group, User
from django.db import connection
from django.test import Client, TransactionTestCase
from django.utils import translation
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from rounds.accounts.services import create_key
from rounds.models import Player, PlayerAccount, Source
from rounds.models.guards import drop_guards
from rounds.tests.support import OPERATOR, PASSWORD, outside_folder

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
hypothesis_settings.load_profile("seeded")


ON_THE_CHOSEN_DATABASE = {"db", "transactional_db", "site"}
# These are slow, and what they test is above the database.
SAME_ON_BOTH = {"test_every_byte.py", "test_every_url.py", "test_game_client.py"}
# CI leaves these out, to stay well within a quarter of an hour. `make test` runs them.
THOROUGH = (
    "test_every_page[",
    "test_a_move_that_is_killed_never_leaves_two_copies_that_take_records",
    "test_the_demo_keeps_a_worker_on_its_own_data",
    "test_sqlite_finds_no_room",
    "test_postgresql_restarts_crashes_and_finds_no_room",
    "test_the_importer_is_killed_and_run_again",
    "test_pgbouncer_in_transaction_mode",
    "test_an_import_outlives_its_worker_and_its_server_with_nothing_doubled",
    "test_the_longest_names_and_largest_amounts_fit",
    "test_no_page_is_wider_than_the_screen",
    "test_ids_log_and_receipts_survive_the_move",
    "test_a_database_that_is_in_use_is_not_moved_into",
    "test_the_server_is_killed_again_and_again",
    "test_a_first_migrate_that_was_killed_is_run_again",
    "test_one_process_serves_where_there_is_no_gunicorn",
    "test_the_dump_is_of_the_sites_database_and_is_checked",
    "test_a_real_servers_log_flags_exactly_its_faults",
    "test_every_report_equals_a_recount[2]",
    "test_every_change_fails_or_proves_the_same[dealt]",
    "test_every_link_on_the_pages_works",
    "test_no_request_gets_a_500_or_an_answer_outside_the_document",
    "test_eight_clients_and_an_import_send_the_same_rounds_to_two_servers",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`-m database` picks the tests that are worth running again on the other database."""
    for item in items:
        uses_it = ON_THE_CHOSEN_DATABASE & set(item.fixturenames) or item.get_closest_marker("django_db")
        if uses_it and "browser" not in item.fixturenames and item.path.name not in SAME_ON_BOTH:
            item.add_marker("database")
        if item.name.startswith(THOROUGH):
            item.add_marker("thorough")


def pytest_make_parametrize_id(val):
    """Name a case by its values, where pytest would say `body3` or escape Chinese text."""
    if not isinstance(val, str | dict | list | tuple | set | Exception):
        return None
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in _spell(val))
    # Long values, such as whole rounds, tend to differ at their ends.
    return text if len(text) <= 80 else f"{text[:30]}…{text[-49:]}"


def _spell(value):
    """The same in every process, as pytest-xdist requires, and so without addresses or a set's order."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}={_spell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, set | frozenset):
        return _spell(sorted(map(_spell, value)))
    if isinstance(value, list | tuple):
        return "(" + ", ".join(map(_spell, value)) + ")"
    if isinstance(value, Exception):
        return f"{type(value).__name__}: {value}"
    return type(value).__name__ if " at 0x" in str(value) else str(value)


@pytest.fixture(scope="session", autouse=True)
def flush_past_the_guards():
    """The guards refuse the test runner's flush too. The flush ends in post_migrate, which puts them back."""
    flush = TransactionTestCase._fixture_teardown

    def drop_guards_and_flush(case):
        drop_guards(connection)
        flush(case)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", drop_guards_and_flush)
        yield


@pytest.fixture(autouse=True)
def in_english():
    """A request leaves its language active, and the next test would then speak it."""
    translation.deactivate()


@pytest.fixture
def source(db):
    return Source.objects.get(name="default")


@pytest.fixture
def make_user(db):
    """make_user("ann", "Auditors"), or make_user("bo", players=["bob"]) once bob has played."""

    def make(name, *groups, players=(), source="default"):
        user = User.objects.create_user(name, password=PASSWORD, is_staff=bool(groups))
        user.groups.set(Group.objects.filter(name__in=groups))
        for player in players:
            PlayerAccount.objects.create(
                user=user, player=Player.objects.get(source__name=source, name=player)
            )
        return user

    return make


@pytest.fixture
def client_of(make_user):
    """A signed-in client; takes what make_user takes."""

    def sign_in(*args, **options):
        client = Client()
        client.force_login(make_user(*args, **options))
        return client

    return sign_in


@pytest.fixture
def api_with_key(source):
    def make(scope="write", of=source):
        _key, secret = create_key(source=of, name=f"{scope} key", scope=scope, actor=OPERATOR)
        return APIClient(headers={"Authorization": f"Bearer {secret}"})

    return make


@pytest.fixture
def api(api_with_key):
    """A client with the default source's write key."""
    return api_with_key()


def _outside_data(name):
    if not outside_folder(name).is_dir():
        pytest.skip(f"no third-party test data: set NIUNIU_TEST_DATA to the folder that holds {name}/")
    return outside_folder(name)


@pytest.fixture(scope="session")
def public_data():
    """Test vectors that others published."""
    return _outside_data("public")


@pytest.fixture(scope="session")
def server_logs():
    """Logs that public game servers' own code played, with the true answers."""
    return _outside_data("logs")


@pytest.fixture(scope="session")
def further_servers():
    """Made-up logs in the layouts of further public servers, with the true answers."""
    return _outside_data("servers")


@pytest.fixture(scope="session")
def cheat_logs():
    """Logs of games that cheat, and of honest ones that look alike."""
    return _outside_data("cheats")


@pytest.fixture
def browser(monkeypatch):
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("NIUNIU_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("NIUNIU_REQUIRE_BROWSER") else pytest.skip
        give_up("Chromium is not on the PATH; install it or set NIUNIU_CHROMIUM")
    # Playwright runs an event loop in this thread, which Django would take for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def page(live_server, transactional_db, browser):
    """A page on the live server. Anything it writes to the console as an error fails the test."""
    page = browser.new_context(base_url=live_server.url, reduced_motion="reduce").new_page()
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    assert errors == []
