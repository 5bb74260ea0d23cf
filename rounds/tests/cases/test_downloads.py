import csv
import html
import io
import re

import pytest

from rounds.cases import api as cases_api
from rounds.tests.cases.steps import correct, dispute
from rounds.tests.support import a_mispaid_round, record


def rows_of(api, route, **query):
    text = api.get(f"/api/v1/{route}/", {"format": "csv", **query}).getvalue().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_corrections_have_a_row_for_each_entry_on_every_page(source, api, ann, monkeypatch):
    monkeypatch.setattr(cases_api, "DEFAULT_LIMIT", 1)
    monkeypatch.setattr(cases_api, "read_limit", lambda request: 1)
    for ref in "ABC":
        correct(record(source, a_mispaid_round(ref)).id, ann, reason="=1+1")
    rows = rows_of(api, "corrections", applied="false")
    assert [row["ref"] for row in rows] == list("AABBCC")
    assert rows[1].items() >= {"player": "bob", "amount": "10.00", "owed": "true", "reason": "'=1+1"}.items()
    assert [row["amount"] for row in rows_of(api, "corrections", ref="B")] == ["-10.00", "10.00"]
    assert len(rows_of(api, "corrections", limit=1)) == 2


def test_disputes_have_their_outcome_and_no_status_link(mispaid, api, ann):
    correct(mispaid, ann, dispute_id=dispute(mispaid, message="@少给了").pk)
    [row] = rows_of(api, "disputes")
    assert (
        row.items()
        >= {"message": "'@少给了", "state": "upheld", "decided_by": "user:ann", "amount": "10.00"}.items()
    )
    assert "status_url" not in row


def test_a_dispute_names_its_round_by_ref_and_is_told_of_ignored_fields(mispaid, api):
    answer = api.post(
        "/api/v1/disputes/", {"ref": "R1", "player": "bob", "message": "Why?", "mesage": 1}
    ).json()
    assert (answer["round"], answer["warnings"][0]["attr"]) == (mispaid, "mesage")
    assert [row["id"] for row in api.get("/api/v1/disputes/?ref=R1").json()["results"]] == [answer["id"]]
    for round_named, status in (({}, 400), ({"ref": "R1", "round": mispaid}, 400), ({"ref": "R2"}, 404)):
        assert (
            api.post("/api/v1/disputes/", {"player": "alice", "message": "Why?", **round_named}).status_code
            == status
        )


@pytest.mark.parametrize("kind", ["dispute", "correction"])
def test_the_link_to_the_file_works_after_a_search(mispaid, ann, auditor, kind):
    correct(mispaid, ann, dispute_id=dispute(mispaid).pk)
    page = auditor.get(f"/admin/rounds/{kind}/?q=R1&source=default&limit=500").text
    [link] = re.findall(r'href="([^"]*format=csv[^"]*)"', page)
    assert b"R1" in auditor.get(html.unescape(link)).getvalue()
