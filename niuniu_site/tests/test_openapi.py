"""The whole API against its OpenAPI document. Requests go to the application in this process."""

import io
import os

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from niuniu_site.environment import CHECKOUT
from rounds.accounts.services import create_key
from rounds.actor import Actor
from rounds.cases.services import decide
from rounds.models import RoundState
from rounds.tests.support import OPERATOR, a_mispaid_round, record

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
# Random cases for each operation, beyond the document's examples. Asking for more adds every boundary value.
QUICK = 10
RANDOM_CASES = int(os.environ.get("NIUNIU_API_CASES", QUICK))

schema = schemathesis.openapi.from_wsgi(
    "/api/schema/?format=json",
    get_wsgi_application(),
    headers={"Host": "localhost"},
    config=schemathesis.Config.from_dict({"phases": {"coverage": {"enabled": RANDOM_CASES > QUICK}}}),
)


@pytest.fixture
def connection_stays_open(existing):
    """The test's transaction has to outlive each request. Django's client undoes this, so it goes first."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def headers(source, connection_stays_open):
    _key, secret = create_key(source=source, name="schemathesis", scope="write", actor=OPERATOR)
    return {"Authorization": f"Bearer {secret}", "Host": "localhost"}


@pytest.fixture
def existing(source, api, make_user):
    """A value that exists for each path parameter, since a random one nearly always gets a 404."""
    round_id = record(source, a_mispaid_round()).id
    dispute = api.post("/api/v1/disputes/", {"round": round_id, "player": "bob", "message": "I bet 10."})
    correction = decide(
        "top_up",
        round_id=round_id,
        reason="Overcharged.",
        basis=RoundState.objects.get().last_index,
        actor=Actor.of_user(make_user("ann", "Auditors")),
    )
    return {
        "round_id": round_id,
        "dispute_id": dispute.json()["id"],
        "correction_id": correction.pk,
        "deal_id": api.post("/api/v1/deals/").json()["id"],
        "source": source.name,
        "name": "classic",
        "extension": "csv",
    }


def test_the_document_is_valid_has_no_warnings_and_is_the_one_in_the_docs():
    written = io.StringIO()
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=written)
    committed = (CHECKOUT / "docs" / "openapi.yaml").read_text(encoding="utf-8")
    assert written.getvalue().strip() == committed.strip(), (
        "run `make openapi`, and check that nothing breaks"
    )


@schema.parametrize()
@settings(
    max_examples=RANDOM_CASES,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],
)
def test_no_request_gets_a_500_or_an_answer_outside_the_document(case, headers, existing):
    case.call_and_validate(headers=headers, checks=CHECKS)
    if case.path_parameters:
        case.path_parameters = {name: existing[name] for name in case.path_parameters}
        case.call_and_validate(headers=headers, checks=CHECKS)
