"""The admin says what each source's audit covered, and runs one."""

from rounds.audit.tasks import audit_coverage
from rounds.jobs.running import MOST_ATTEMPTS, run_next
from rounds.models import Job
from rounds.sources.services import add_source
from rounds.tests.proofs.support import audit
from rounds.tests.support import OPERATOR, a_round, send

AUDITS = "/admin/rounds/auditrun/"


def tones():
    return {coverage.source.name: coverage.tone for coverage in audit_coverage(OPERATOR)}


def test_an_audit_vouches_only_for_what_it_covered(source, client_of):
    add_source(name="club", actor=OPERATOR)
    audit()
    assert tones() == {"club": "", "default": ""}
    send(source, a_round("R1"), a_round("R2"))
    page = client_of("ann", "Auditors").get(AUDITS).text
    assert "no problems in 0 rounds" in page
    assert "2 log entries have not been audited" in page
    assert "No audit has run yet" in page
    audit()
    assert tones() == {"club": "", "default": "ok"}


def test_the_button_has_the_worker_audit_once(source, client_of, settings):
    settings.RUN_JOBS_AT_ONCE = False
    send(source, a_round())
    ann, start = client_of("ann", "Auditors"), f"{AUDITS}start/{source.pk}/"
    assert client_of("bo").post(start).status_code != 200
    assert not Job.objects.exists()
    ann.post(start)
    assert "An audit is under way" in ann.post(start, follow=True).text
    assert [run_next(), run_next()] == [True, False]
    assert tones() == {"default": "ok"}


def test_an_audit_that_is_killed_or_stopped_does_not_stay_running(source, client_of, settings):
    settings.RUN_JOBS_AT_ONCE = False
    ann, start = client_of("ann", "Auditors"), f"{AUDITS}start/{source.pk}/"
    ann.post(start)
    assert "under way" not in ann.post(start, {"stop": "1"}, follow=True).text
    ann.post(start)
    Job.objects.update(state="running", attempts=MOST_ATTEMPTS)
    run_next()
    assert "could not finish" in ann.get(AUDITS).text
    ann.post(start)
    Job.objects.update(state="running", attempts=1)
    run_next()
    assert "no problems in 0 rounds" in ann.get(AUDITS).text
