import logging
import secrets

import pytest
from django.db import OperationalError
from django.test import Client

from niuniu_site.logs import RedactingFormatter
from niuniu_site.tests.test_errors import failing
from rounds.tests.support import record


@pytest.fixture
def logged(caplog):
    """What the site's own handler would write."""
    [formatter] = [h.formatter for h in logging.getLogger().handlers if h.name == "stderr"]
    return lambda: "\n".join(map(formatter.format, caplog.records))


@pytest.mark.parametrize("kind", [OperationalError, ZeroDivisionError])
def test_a_failed_request_is_logged_without_its_secrets(api, source, logged, kind):
    played = record(source)
    link = api.post("/api/v1/links/", {"player": "bob"}).json()["url"]
    dispute = api.post("/api/v1/disputes/", {"round": played.id, "player": "bob", "message": "No."}).json()
    key, seed = api.defaults["HTTP_AUTHORIZATION"].split()[1], secrets.token_hex(32)
    with failing(kind(f"Failing row contains ({seed}, {key})")):
        for url in (link, dispute["status_url"]):
            assert Client(raise_request_exception=False).get(url).status_code >= 500
    assert "/links/[hidden]/" in logged()
    assert f"/disputes/{dispute['id']}/[hidden]/" in logged()
    for secret in (link.split("/")[-2], dispute["status_url"].split("/")[-2], key[7:], seed):
        assert secret not in logged()


def test_the_rest_of_a_traceback_stays_readable():
    text = 'File "rounds/pages/links/views.py", in a_function_with_a_name_longer_than_any_token_is: R1001'
    assert RedactingFormatter().format(logging.makeLogRecord({"msg": text})).endswith(text)
