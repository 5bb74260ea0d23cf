import io

import openpyxl
import pytest
from django.utils.timezone import now

from rounds.exports import formats, workbooks
from rounds.exports import views as export_api
from rounds.jobs.running import MOST_ATTEMPTS, run_next
from rounds.models import Job
from rounds.tests.support import a_round, record

URL = "/api/v1/exports/rounds.xlsx"


@pytest.fixture
def jobs(source, settings, tmp_path, monkeypatch):
    """Any workbook of these two rounds is large. Gives the jobs."""
    settings.DATA_DIR = tmp_path
    settings.RUN_JOBS_AT_ONCE = False
    monkeypatch.setattr(workbooks, "MOST_ROWS_AT_ONCE", 1)
    monkeypatch.setattr(export_api, "SECONDS_TO_START", 0)
    record(source, a_round(alice={"display_name": "Ace"}))
    record(source, a_round("R2", bob={"player": "carol"}))
    return lambda: list(Job.objects.all())


def work(jobs):
    for _job in jobs():
        run_next()


def players_in(content):
    return [cell.value for cell in openpyxl.load_workbook(io.BytesIO(content)).active["E"][1:]]


def test_asking_again_finds_the_same_job_and_nobody_elses(api, client_of, jobs):
    bob = client_of("b", players=["bob"])
    for client in (api, api, bob):
        response = client.get(URL)
        assert (response.status_code, response["Retry-After"]) == (503, "10")
    assert len(jobs()) == 2
    work(jobs)
    assert players_in(bob.get(URL).getvalue()) == ["Ace", "bob"]
    assert players_in(api.get(URL).getvalue()) == ["alice", "bob", "alice", "carol"]
    assert jobs() == []


def test_a_browser_waits_on_a_page(client_of, jobs):
    auditor = client_of("ann", "Auditors")
    assert auditor.get("/rounds/workbook/?ref=none").url == f"{URL}?ref=none"
    waiting = auditor.get("/rounds/workbook/?source=default&from=chat")
    assert 'http-equiv="refresh"' in waiting.text
    work(jobs)
    ready = auditor.get("/rounds/workbook/?source=default")
    assert 'http-equiv="refresh"' not in ready.text
    assert len(players_in(auditor.get(ready.context["download"]).getvalue())) == 4


def test_the_workers_refusal_reaches_the_asker(api, jobs, monkeypatch):
    monkeypatch.setattr(formats, "SHEET_ROWS", 3)
    api.get(URL)
    work(jobs)
    assert api.get(URL).json()["errors"][0]["code"] == "too_long"


def test_jobs_are_few_and_do_not_stay(api, jobs):
    statuses = [api.get(f"{URL}?since=2020-01-0{day}").status_code for day in range(1, 5)]
    assert statuses == [503, 503, 503, 409]
    work(jobs)
    old = jobs()[0]
    Job.objects.filter(pk=old.pk).update(kept_until=now())
    run_next()
    assert (len(jobs()), old.path.exists()) == (2, False)


def test_only_a_few_requests_wait(api, jobs, monkeypatch):
    monkeypatch.setattr(export_api, "_wait_for", lambda job: statuses.append(api.get(URL).status_code))
    statuses = []
    api.get(URL)
    assert statuses == [503, 503]


def test_a_workbook_that_keeps_killing_its_worker_is_given_up(api, jobs):
    api.get(URL)
    Job.objects.update(state="running", attempts=MOST_ATTEMPTS)
    work(jobs)
    assert (api.get(URL).status_code, jobs()) == (409, [])


@pytest.mark.parametrize("shares_uploads", [True, False])
def test_a_second_machine_builds_the_workbook_or_leaves_it_alone(
    api, jobs, settings, tmp_path, shares_uploads
):
    api.get(URL)
    settings.DATA_DIR = other = tmp_path / "other"
    other.mkdir()
    if shares_uploads:
        (other / "uploads").symlink_to(tmp_path / "uploads")
    assert run_next() == shares_uploads
    settings.DATA_DIR = tmp_path
    assert run_next() != shares_uploads
    assert len(players_in(api.get(URL).getvalue())) == 4
